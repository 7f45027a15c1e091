;; Built-ins that no other program calls, or calls only where the compiler does their work in place.
(use-modules (ice-9 match) (ice-9 textual-ports) (srfi srfi-9))
(define (show value) (write value) (newline))

;; As values, the setters keep a young object alive in an old pair.
(define pair (cons 1 2))
(gc)
(for-each (lambda (set value) (set pair (list value))) (list set-car! set-cdr!) '(a b))
(make-list 1000 0)
(gc)
(show pair)  ;=> ((a) b)

(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(define origin (make-point 0 0))
(match origin (($ point _ (set! set-y!)) (set-y! (list 5))))
(show (list (point-x origin) (point-y origin)))  ;=> (0 (5))

(define (undoes? inverse function) (< (abs (- (inverse (function 0.5)) 0.5)) 1e-12))
(show (map undoes? (list asinh acosh atanh) (list sinh cosh tanh)))  ;=> (#t #t #t)

;; What has reached the file after "a\nb", in each mode of buffering; and after a flush.
(define path (string-append (getenv "TMPDIR") "/buffered-" (number->string (getpid))))
(define (contents) (call-with-input-file path get-string-all))
(define (buffered mode)
  (let ((port (open-output-file path)))
    (setvbuf port mode)
    (for-each (lambda (text) (display text port)) '("a\n" "b"))
    (let* ((before (contents)) (after (begin (flush-all-ports) (contents))))
      (close-output-port port)
      (list before after (port-closed? port)))))
(show (buffered 'none))  ;=> ("a\nb" "a\nb" #t)
(show (buffered 'line))  ;=> ("a\n" "a\nb" #t)
(show (buffered 'block))  ;=> ("" "a\nb" #t)

(setenv "TZ" "EAST-3")
(show (strftime "%Y-%m-%d %H:%M" (localtime 0)))  ;=> "1970-01-01 03:00"

(catch #t
  (lambda () (error "no luck:" 7))
  (lambda (key . arguments) (print-exception (current-output-port) #f key arguments)))
;=> no luck: 7
