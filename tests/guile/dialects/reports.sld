(define-library (dialects reports)
  (import (scheme base) (scheme lazy) (scheme read) (scheme write))
  (export reports-view)
  (begin
    (define (reports-view)
      (write (list "\x41;" '|a b| (cond-expand (guile 'guile) (else 'other))
                   (force (make-promise 1)) (read (open-input-string "|a b|")))))))
