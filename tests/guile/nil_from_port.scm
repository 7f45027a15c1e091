;; The first #nil changes `null?`, even under hot code that is in the middle of reading it.
(define (count-nulls port)
  (do ((datum (read port) (read port))
       (count 0 (if (null? datum) (+ count 1) count)))
      ((eof-object? datum) count)))
(define text (string-append (string-join (make-list 3000 "1")) " () #nil #f"))
(display (count-nulls (open-input-string text))) ;=> 2
(newline)
(write (read (open-input-string "(1 . #nil)"))) ;=> (1 . #nil)
(newline)
