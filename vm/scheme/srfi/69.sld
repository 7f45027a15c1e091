;;; Hash tables. As in Guile, they are of a type of their own. Each wraps one of the default top
;;; level's, with the three procedures that suit its equivalence.

(define-library (srfi 69)
  (export make-hash-table hash-table? alist->hash-table hash-table-equivalence-function
          hash-table-hash-function hash-table-ref hash-table-ref/default hash-table-set!
          hash-table-delete! hash-table-exists? hash-table-update! hash-table-update!/default
          hash-table-size hash-table-keys hash-table-values hash-table-walk hash-table-fold
          hash-table->alist hash-table-copy hash-table-merge! hash string-hash string-ci-hash
          hash-by-identity)
  (begin
    (define-record-type hash-table
      (wrap store same? hasher ref set remove)
      hash-table?
      (store table-store)
      (same? hash-table-equivalence-function)
      (hasher hash-table-hash-function)
      (ref table-ref)
      (set table-set)
      (remove table-remove))

    (define-syntax define-hash
      (syntax-rules ()
        ((_ name plain)
         (define name
           (case-lambda
             ((key) (plain key %hash-bound))
             ((key bound) (plain key bound)))))))

    (define-hash hash %equal-hash)
    (define-hash hash-by-identity hashq)
    (define-hash string-ci-hash string-hash-ci)

    (define (default-hash same?)
      (cond ((eq? same? eq?) hash-by-identity)
            ((eq? same? eqv?) hashv)
            ((eq? same? string=?) string-hash)
            ((eq? same? string-ci=?) string-ci-hash)
            (else hash)))

    ;; The report leaves it open whether a hash function is given a bound.
    (define (bounded hasher)
      (if (%accepts? hasher 2) hasher (lambda (key bound) (hasher key))))

    (define (wrap-custom store same? hasher)
      (define hash (bounded hasher))
      (define (search key handles) (assoc key handles same?))
      (wrap store same? hasher
            (lambda (store key default) (hashx-ref hash search store key default))
            (lambda (store key value) (hashx-set! hash search store key value))
            (lambda (store key) (hashx-remove! hash search store key))))

    ;; Guile's #:weak follows the optional arguments; others may pass a size there.
    (define (new-store who options)
      (let ((weak (memq #:weak options)))
        (case (and weak (pair? (cdr weak)) (cadr weak))
          ((#f) (%plain-hash-table))
          ((key) (make-weak-key-hash-table))
          ((value) (make-weak-value-hash-table))
          ((key-or-value) (make-doubly-weak-hash-table))
          (else (%wrong-type who 0 (cadr weak) "key, value or key-or-value after #:weak")))))

    (define (new-table who position arguments)
      (define (given? rest) (and (pair? rest) (not (keyword? (car rest)))))
      (let* ((same? (if (given? arguments) (car arguments) equal?))
             (rest (if (given? arguments) (cdr arguments) arguments))
             (hasher (if (given? rest) (car rest) (default-hash same?)))
             (store (new-store who rest)))
        (%check-procedure who position same?)
        (%check-procedure who (+ position 1) hasher)
        (cond ((eq? same? eq?) (wrap store same? hasher hashq-ref hashq-set! hashq-remove!))
              ((eq? same? eqv?) (wrap store same? hasher hashv-ref hashv-set! hashv-remove!))
              ((or (eq? same? equal?) (eq? same? string=?))
               (wrap store same? hasher hash-ref hash-set! hash-remove!))
              (else (wrap-custom store same? hasher)))))

    (define (make-hash-table . arguments)
      (new-table 'make-hash-table 1 arguments))

    (define-syntax store-of
      (syntax-rules ()
        ((_ who table)
         (if (hash-table? table)
             (table-store table)
             (%wrong-type 'who 1 table "a hash table of SRFI 69")))))

    (define-syntax fetch
      (syntax-rules ()
        ((_ who table key default)
         (let ((store (store-of who table)))
           ((table-ref table) store key default)))))

    (define-syntax put!
      (syntax-rules ()
        ((_ who table key value)
         (let ((store (store-of who table)))
           ((table-set table) store key value)
           *unspecified*))))

    (define absent (list 'absent))

    (define-syntax fetch-or
      (syntax-rules ()
        ((_ who table key otherwise)
         (let ((value (fetch who table key absent)))
           (if (eq? value absent) otherwise value)))))

    (define hash-table-ref
      (case-lambda
        ((table key)
         (fetch-or hash-table-ref table key (%fail 'hash-table-ref "no such key:" key)))
        ((table key fail)
         (fetch-or hash-table-ref table key (fail)))))

    (define (hash-table-ref/default table key default)
      (fetch hash-table-ref/default table key default))

    (define (hash-table-exists? table key)
      (not (eq? (fetch hash-table-exists? table key absent) absent)))

    (define (hash-table-set! table key value)
      (put! hash-table-set! table key value))

    (define (hash-table-delete! table key)
      (let ((store (store-of hash-table-delete! table)))
        ((table-remove table) store key)
        *unspecified*))

    (define hash-table-update!
      (case-lambda
        ((table key update)
         (hash-table-update! table key update
                             (lambda () (%fail 'hash-table-update! "no such key:" key))))
        ((table key update fail)
         (put! hash-table-update! table key
               (update (fetch-or hash-table-update! table key (fail)))))))

    (define (hash-table-update!/default table key update default)
      (put! hash-table-update!/default table key
            (update (fetch hash-table-update!/default table key default))))

    (define (alist->hash-table alist . arguments)
      (%check 'alist->hash-table 1 alist %alist? "a list of pairs")
      (let ((table (new-table 'alist->hash-table 2 arguments)))
        (for-each (lambda (pair)
                    (unless (hash-table-exists? table (car pair))
                      (hash-table-set! table (car pair) (cdr pair))))
                  alist)
        table))

    (define (hash-table-size table)
      (%hash-size (store-of hash-table-size table)))

    (define (hash-table-keys table)
      (hash-map->list (lambda (key value) key) (store-of hash-table-keys table)))

    (define (hash-table-values table)
      (hash-map->list (lambda (key value) value) (store-of hash-table-values table)))

    (define (hash-table->alist table)
      (hash-map->list cons (store-of hash-table->alist table)))

    (define (hash-table-walk table procedure)
      (let ((store (store-of hash-table-walk table)))
        (%check-procedure 'hash-table-walk 2 procedure)
        (hash-for-each procedure store)))

    (define (hash-table-fold table combine seed)
      (let ((store (store-of hash-table-fold table)))
        (%check-procedure 'hash-table-fold 2 combine)
        (hash-fold combine seed store)))

    (define (hash-table-copy table)
      (wrap (%hash-copy (store-of hash-table-copy table))
            (hash-table-equivalence-function table)
            (hash-table-hash-function table)
            (table-ref table)
            (table-set table)
            (table-remove table)))

    (define (hash-table-merge! table other)
      (%check 'hash-table-merge! 2 other hash-table? "a hash table of SRFI 69")
      (hash-table-walk other (lambda (key value) (put! hash-table-merge! table key value)))
      table)))
