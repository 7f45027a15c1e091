(define-module (goops show)
  #:use-module (oop goops)
  #:export (show names))

;; Writes each expression with its value, or with the key of its error.
(define-syntax-rule (show expression ...)
  (begin
    (begin (write 'expression)
           (display " => ")
           (write (catch #t (lambda () expression) (lambda (key . arguments) (list 'error key))))
           (newline))
    ...))

(define (names items)
  (map (lambda (item) (if (is-a? item <class>) (class-name item) (slot-definition-name item)))
       items))
