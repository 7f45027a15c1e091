;; In a module of its own, Guile's compiler treats the program's definitions as constants.
(define-module (benchmark)
  #:pure
  #:use-module (scheme base)
  #:use-module (scheme char)
  #:use-module (scheme inexact)
  #:use-module (scheme read)
  #:use-module (scheme write)
  #:use-module ((guile) #:select
                (make-hash-table hash-ref hash-set! hash-remove! hash-fold hashq-ref
                                  hashq-set! hashv-ref hashv-set! stable-sort sort! merge
                                  get-internal-run-time)))

(define make-eq-table make-hash-table)
(define make-eqv-table make-hash-table)
(define make-equal-table make-hash-table)
