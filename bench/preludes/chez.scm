;; Chez Scheme follows R6RS. This adds what the programs use of R7RS and Guile, and it lacks.
(import (rename (chezscheme) (define-record-type define-r6rs-record-type)
                (merge merge-lists) (sort! sort-list!)))

;; The constructor must take every field, in order.
(define-syntax define-record-type
  (syntax-rules ()
    ((_ type (constructor argument ...) predicate field ...)
     (define-record-fields (type constructor predicate) (field ...) ()))))

(define-syntax define-record-fields
  (syntax-rules ()
    ((_ names () (done ...))
     (define-r6rs-record-type names (nongenerative) (sealed #t) (fields done ...)))
    ((_ names ((field accessor) rest ...) (done ...))
     (define-record-fields names (rest ...) (done ... (immutable field accessor))))
    ((_ names ((field accessor modifier) rest ...) (done ...))
     (define-record-fields names (rest ...) (done ... (mutable field accessor modifier))))))

(define (read-line port) (get-line port))
(define (square z) (* z z))

(define (get-internal-run-time)
  (let ((time (current-time 'time-process)))
    (+ (* 1000000000 (time-second time)) (time-nanosecond time))))

(define (make-eq-table) (make-eq-hashtable))
(define (make-eqv-table) (make-eqv-hashtable))
(define (make-equal-table) (make-hashtable equal-hash equal?))
(define (hashq-ref table key default) (eq-hashtable-ref table key default))
(define (hashq-set! table key value) (eq-hashtable-set! table key value))
(define (hashv-ref table key default) (hashtable-ref table key default))
(define (hashv-set! table key value) (hashtable-set! table key value))
(define (hash-ref table key default) (hashtable-ref table key default))
(define (hash-set! table key value) (hashtable-set! table key value))
(define (hash-remove! table key) (hashtable-delete! table key))

(define (hash-fold combine seed table)
  (fold-left (lambda (result cell) (combine (car cell) (cdr cell) result))
             seed
             (vector->list (hashtable-cells table))))

(define (stable-sort list less?) (sort less? list))
(define (sort! vector less?) (vector-sort! less? vector))
(define (merge left right less?) (merge-lists less? left right))
