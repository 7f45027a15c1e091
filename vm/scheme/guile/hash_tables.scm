;;; The hash table procedures that call procedures; the rest are in vm/builtins/data/hash_tables.c.

;; Visits the handles, oldest first. It is safe for `next` to change the table: a table that
;; grows leaves its old vector as it was.
(define-syntax %fold-handles
  (syntax-rules ()
    ((_ table (handle result first) next)
     (let ((handles (%hash-handles table)))
       (do ((index 0 (+ index 1))
            (result first (let ((handle (vector-ref handles index)))
                            (if handle next result))))
           ((= index (vector-length handles)) result))))))

(define-syntax %check-walk
  (syntax-rules ()
    ((_ who procedure position table)
     (begin
       (%check-procedure who 1 procedure)
       (%check who position table hash-table? "a hash table")))))

(define (hash-fold combine seed table)
  (%check-walk 'hash-fold combine 3 table)
  (%fold-handles table (handle result seed)
    (combine (car handle) (cdr handle) result)))

(define (hash-map->list procedure table)
  (%check-walk 'hash-map->list procedure 2 table)
  (reverse (%fold-handles table (handle results '())
             (cons (procedure (car handle) (cdr handle)) results))))

(define (hash-count counts? table)
  (%check-walk 'hash-count counts? 2 table)
  (%fold-handles table (handle count 0)
    (if (counts? (car handle) (cdr handle)) (+ count 1) count)))

(define (hash-for-each procedure table)
  (%check-walk 'hash-for-each procedure 2 table)
  (%fold-handles table (handle nothing *unspecified*)
    (begin (procedure (car handle) (cdr handle)) nothing)))

(define (hash-for-each-handle procedure table)
  (%check-walk 'hash-for-each-handle procedure 2 table)
  (%check 'hash-for-each-handle 2 table %strong-table? "a hash table that is not weak")
  (%fold-handles table (handle nothing *unspecified*)
    (begin (procedure handle) nothing)))

(define (%strong-table? object)
  (and (hash-table? object)
       (not (weak-key-hash-table? object))
       (not (weak-value-hash-table? object))
       (not (doubly-weak-hash-table? object))))

;;; Tables with a program's own hash function. It is always given the same size, and its result is
;;; kept with the entry, so growing the table never calls it.

(define %hash-bound 4294967291)

(define-syntax %with-hashx
  (syntax-rules ()
    ((_ who (hash assoc table key) (code handle) result)
     (begin
       (%check-procedure who 1 hash)
       (%check-procedure who 2 assoc)
       (%check who 3 table hash-table? "a hash table")
       (let ((code (hash key %hash-bound)))
         (%check who 0 code exact-integer? "an exact integer from the hash function")
         (let ((handle (assoc key (%hash-candidates table code))))
           (if handle (%check who 0 handle pair? "a pair or #f from the search"))
           result))))))

(define (hashx-get-handle hash assoc table key)
  (%check 'hashx-get-handle 3 table %strong-table? "a hash table that is not weak")
  (%with-hashx 'hashx-get-handle (hash assoc table key) (code handle)
    handle))

(define (hashx-create-handle! hash assoc table key value)
  (%check 'hashx-create-handle! 3 table %strong-table? "a hash table that is not weak")
  (%with-hashx 'hashx-create-handle! (hash assoc table key) (code handle)
    (or handle (%hash-add! table code key value))))

(define hashx-ref
  (case-lambda
    ((hash assoc table key) (hashx-ref hash assoc table key #f))
    ((hash assoc table key default)
     (%with-hashx 'hashx-ref (hash assoc table key) (code handle)
       (if handle (cdr handle) default)))))

(define (hashx-set! hash assoc table key value)
  (%with-hashx 'hashx-set! (hash assoc table key) (code handle)
    (cond ((not handle) (%hash-add! table code key value))
          ((%strong-table? table) (set-cdr! handle value))
          (else (%hash-drop! table code handle)
                (%hash-add! table code (car handle) value))))
  value)

(define (hashx-remove! hash assoc table key)
  (%with-hashx 'hashx-remove! (hash assoc table key) (code handle)
    (and handle (%hash-drop! table code handle))))

;;; For (srfi 69), which gives these two names other meanings.

(define %plain-hash-table make-hash-table)
(define %equal-hash hash)
