;;; Guile's small libraries for data.


(define-library (ice-9 hash-table)
  (export alist->hash-table alist->hashq-table alist->hashv-table alist->hashx-table)
  (begin
    ;; The first pair with a key is the one that counts, as for `assoc`.
    (define (table-from who position alist create-handle!)
      (%check who position alist %alist? "a list of pairs")
      (let ((table (make-hash-table)))
        (for-each (lambda (pair) (create-handle! table (car pair) (cdr pair))) alist)
        table))

    (define (alist->hash-table alist)
      (table-from 'alist->hash-table 1 alist hash-create-handle!))

    (define (alist->hashq-table alist)
      (table-from 'alist->hashq-table 1 alist hashq-create-handle!))

    (define (alist->hashv-table alist)
      (table-from 'alist->hashv-table 1 alist hashv-create-handle!))

    (define (alist->hashx-table hash assoc alist)
      (table-from 'alist->hashx-table 3 alist
                  (lambda (table key value) (hashx-create-handle! hash assoc table key value))))))

(define-library (ice-9 copy-tree)
  (export copy-tree))

(define-library (ice-9 string-fun)
  (gives-way)
  (export string-replace-substring)
  (begin
    (define (string-replace-substring string old new)
      (%check-each 'string-replace-substring 1 (list string old new) string? "a string")
      (when (string-null? old)
        (%wrong-type 'string-replace-substring 2 old "a string that is not empty"))
      (let next ((start 0) (parts '()))
        (let ((found (string-contains string old start)))
          (if found
              (next (+ found (string-length old)) (cons* new (substring string start found) parts))
              (string-concatenate-reverse parts (substring string start))))))))

;; A queue is a pair of a list and its last pair, or of () and #f.
(define-library (ice-9 q)
  (export make-q q? q-empty? q-empty-check q-length q-front q-rear enq! q-push! (rename q-pop! deq!)
          q-pop! q-remove! sync-q!)
  (begin
    (define (make-q)
      (cons '() #f))

    (define (q? object)
      (and (pair? object)
           (list? (car object))
           (eq? (cdr object) (and (pair? (car object)) (last-pair (car object))))))

    (define (%items who queue)
      (%check who 1 queue pair? "a queue")
      (car queue))

    (define (%first-pair who queue)
      (if (null? (%items who queue)) (throw 'q-empty queue) (car queue)))

    (define (q-empty? queue) (null? (%items 'q-empty? queue)))
    (define (q-length queue) (length (%items 'q-length queue)))
    (define (q-front queue) (car (%first-pair 'q-front queue)))

    (define (q-empty-check queue)
      (%first-pair 'q-empty-check queue)
      *unspecified*)

    (define (q-rear queue)
      (%first-pair 'q-rear queue)
      (cadr queue))

    (define (enq! queue object)
      (let ((pair (list object)))
        (if (null? (%items 'enq! queue)) (set-car! queue pair) (set-cdr! (cdr queue) pair))
        (set-cdr! queue pair)
        queue))

    (define (q-push! queue object)
      (set-car! queue (cons object (%items 'q-push! queue)))
      (unless (cdr queue)
        (set-cdr! queue (car queue)))
      queue)

    (define (q-pop! queue)
      (let ((pair (%first-pair 'q-pop! queue)))
        (set-car! queue (cdr pair))
        (when (null? (cdr pair))
          (set-cdr! queue #f))
        (car pair)))

    (define (sync-q! queue)
      (set-cdr! queue (and (pair? (%items 'sync-q! queue)) (last-pair (car queue))))
      queue)

    (define (q-remove! queue object)
      (set-car! queue (delq! object (%items 'q-remove! queue)))
      (sync-q! queue))))

(define-library (srfi 9 gnu)
  (export define-immutable-record-type set-field set-fields set-record-type-printer!)
  (begin
    (define-syntax define-immutable-record-type
      (syntax-rules ()
        ((_ type constructor predicate (field accessor setter ...) ...)
         (begin
           (define-record-type type constructor predicate (field accessor) ...)
           (define-setter type field setter ...)
           ...))))

    (define-syntax define-setter
      (syntax-rules ()
        ((_ type field) (begin))
        ((_ type field setter) (define setter (%record-replacer type 'setter 'field)))))

    (define-syntax set-field
      (syntax-rules ()
        ((_ record () value) value)
        ((_ record (accessor more ...) value)
         (let ((old record))
           (%gnu:set-field old (set-field (accessor old) (more ...) value) accessor)))))

    (define-syntax set-fields
      (syntax-rules ()
        ((_ record) record)
        ((_ record (path value) more ...) (set-fields (set-field record path value) more ...))))

    (define (set-record-type-printer! type printer)
      (%check 'set-record-type-printer! 1 type record-type? "a record type")
      (%check-procedure 'set-record-type-printer! 2 printer)
      (struct-set! type vtable-index-printer printer)
      *unspecified*)))
