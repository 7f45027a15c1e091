(import (scheme base) (scheme char) (scheme inexact) (scheme read) (scheme write)
        (only (guile) make-hash-table hash-ref hash-set! hash-remove! hash-fold hashq-ref hashq-set!
              hashv-ref hashv-set! stable-sort sort! merge get-internal-run-time))

(define make-eq-table make-hash-table)
(define make-eqv-table make-hash-table)
(define make-equal-table make-hash-table)
