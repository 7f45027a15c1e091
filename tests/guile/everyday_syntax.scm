(define (show . values) (write values) (newline))

(define i 0)
(define seen '())
(show (while (< i 3) (set! i (+ i 1))) i) ;=> (#f 3)
(show (while #t
        (set! i (+ i 1))
        (when (odd? i) (continue))
        (while #t (break))
        (when (> i 8) (break 'done))
        (set! seen (cons i seen)))
      seen) ;=> (done (8 6 4))
(show (while (< i 20) (set! i (+ i 1)) (continue) (set! i 100)) i) ;=> (#f 20)

(show (cond ((values 1 2) > => list) ((values 3 4) < => list))) ;=> ((3 4))

(define (mixed) (set! i 0) (define j (+ i 1)) (set! i j) (define k (+ i 1)) (list j k))
(show (mixed)) ;=> ((1 2))

#!
A comment (
!#
(show (symbol->string '#{two words}#) (map char->integer (string->list "\x41b\u00e9\0\(")))
;=> ("two words" (65 98 233 0 40))
(show (map car '(#'a #`a #,a #,@a))) ;=> ((syntax quasisyntax unsyntax unsyntax-splicing))
(show (map char->integer '(#\nul #\nl #\linefeed #\vtab #\page #\cr #\esc #\sp #\del)))
;=> ((0 10 10 11 12 13 27 32 127))

;; A script's header may end on its own line.
(write (read (open-input-string "#! header !# 1\n2"))) (newline) ;=> 1
