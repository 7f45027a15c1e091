;; A raise passes any number of declining handlers in linear time; quadratic would take an hour.
;modes default off
(define (nest n wrap)
  (if (= n 0) (raise 'deep) (wrap (lambda () (nest (- n 1) wrap)))))
(define (caught wrap) (guard (e (#t e)) (nest 400000 wrap)))
(write (list (caught (lambda (inner) (guard (e ((string? e) e)) (inner))))
             (caught (lambda (inner) (guard (e (#f e)) (catch 'other inner list))))))
(newline)
;=> (deep deep)
