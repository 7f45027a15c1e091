;;; R6RS's hash tables. Each wraps one of SRFI 69's.

(define-library (rnrs hashtables)
  (import (prefix (srfi 69) plain-))
  (export make-eq-hashtable make-eqv-hashtable make-hashtable hashtable? hashtable-size
          hashtable-ref hashtable-set! hashtable-delete! hashtable-contains? hashtable-update!
          hashtable-copy hashtable-clear! hashtable-keys hashtable-entries
          hashtable-equivalence-function hashtable-hash-function hashtable-mutable?
          (rename plain-hash equal-hash) string-hash (rename plain-string-ci-hash string-ci-hash)
          symbol-hash)
  (begin
    (define-record-type hashtable
      (wrap table hasher mutable?)
      hashtable?
      (table wrapped-table set-wrapped-table!)
      (hasher hashtable-hash-function)
      (mutable? hashtable-mutable?))

    (define-syntax table-of
      (syntax-rules ()
        ((_ who hashtable)
         (if (hashtable? hashtable)
             (wrapped-table hashtable)
             (%wrong-type 'who 1 hashtable "a hashtable")))))

    (define-syntax mutable-table-of
      (syntax-rules ()
        ((_ who hashtable)
         (if (and (hashtable? hashtable) (hashtable-mutable? hashtable))
             (wrapped-table hashtable)
             (%wrong-type 'who 1 hashtable "a mutable hashtable")))))

    ;; Tables grow as they need to, so a capacity is only checked.
    (define (check-capacity who position optionals)
      (%let-optionals who position optionals ((capacity 0))
        (%check-count who position capacity)))

    (define (make-eq-hashtable . optionals)
      (check-capacity 'make-eq-hashtable 1 optionals)
      (wrap (plain-make-hash-table eq?) #f #t))

    (define (make-eqv-hashtable . optionals)
      (check-capacity 'make-eqv-hashtable 1 optionals)
      (wrap (plain-make-hash-table eqv?) #f #t))

    (define (make-hashtable hasher same? . optionals)
      (%check-procedures 'make-hashtable 1 hasher same?)
      (check-capacity 'make-hashtable 3 optionals)
      (wrap (plain-make-hash-table same? (lambda (key bound) (modulo (hasher key) bound)))
            hasher
            #t))

    (define (hashtable-size hashtable)
      (plain-hash-table-size (table-of hashtable-size hashtable)))

    (define (hashtable-ref hashtable key default)
      (plain-hash-table-ref/default (table-of hashtable-ref hashtable) key default))

    (define (hashtable-contains? hashtable key)
      (plain-hash-table-exists? (table-of hashtable-contains? hashtable) key))

    (define (hashtable-set! hashtable key value)
      (plain-hash-table-set! (mutable-table-of hashtable-set! hashtable) key value))

    (define (hashtable-delete! hashtable key)
      (plain-hash-table-delete! (mutable-table-of hashtable-delete! hashtable) key))

    (define (hashtable-update! hashtable key update default)
      (plain-hash-table-update!/default (mutable-table-of hashtable-update! hashtable)
                                        key update default))

    (define (hashtable-copy hashtable . optionals)
      (%let-optionals 'hashtable-copy 2 optionals ((mutable? #f))
        (wrap (plain-hash-table-copy (table-of hashtable-copy hashtable))
              (hashtable-hash-function hashtable)
              (and mutable? #t))))

    (define (hashtable-clear! hashtable . optionals)
      (let ((table (mutable-table-of hashtable-clear! hashtable)))
        (check-capacity 'hashtable-clear! 2 optionals)
        (set-wrapped-table! hashtable
                            (plain-make-hash-table (plain-hash-table-equivalence-function table)
                                                   (plain-hash-table-hash-function table)))))

    (define (hashtable-keys hashtable)
      (list->vector (plain-hash-table-keys (table-of hashtable-keys hashtable))))

    (define (hashtable-entries hashtable)
      (let* ((table (table-of hashtable-entries hashtable))
             (entries (list->vector (plain-hash-table->alist table))))
        (values (vector-map car entries) (vector-map cdr entries))))

    (define (hashtable-equivalence-function hashtable)
      (plain-hash-table-equivalence-function (table-of hashtable-equivalence-function hashtable)))))
