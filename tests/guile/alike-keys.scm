;; Keys that the quick hash cannot tell apart: they differ late, or only by identity.
(define (show object) (write object) (newline))
(define-record-type node (make-node parent name) node? (parent node-parent set-node-parent!)
  (name node-name))

(define (late i) (append (make-list 130 0) (list i)))
(define (nest depth item) (if (= depth 0) item (nest (- depth 1) (list item))))
(define (tree depth item) (if (= depth 0) item (cons (tree (- depth 1) 0) (tree (- depth 1) item))))
(define (shared-tree depth item)
  (do ((depth depth (- depth 1)) (zeros 0 (cons zeros zeros)) (result item (cons zeros result)))
      ((= depth 0) result)))
(define (ring items turns)
  (let ((copy (apply append (make-list (+ turns 1) items))))
    (set-cdr! (list-tail copy (- (* turns (length items)) 1)) copy)
    copy))
(define (own-parent name)
  (let ((node (make-node #f name)))
    (set-node-parent! node node)
    node))

(define count 12)
(define (objects make) (list->vector (map make (iota count))))
(define closures (objects (lambda (i) (lambda () i))))
(define tables (objects (lambda (i) (make-hash-table))))
(define types (objects (lambda (i) (record-constructor (make-record-type 'same '())))))

;; Files each key that `make` gives, and finds, changes and removes it by one from `remake`.
(define (works? make remake)
  (let ((table (make-hash-table))
        (numbers (iota count)))
    (define (contents) (map (lambda (i) (hash-ref table (remake i))) numbers))
    (for-each (lambda (i) (hash-set! table (make i) 'old)) numbers)
    (gc)
    (for-each (lambda (i) (hash-remove! table (remake i))) '(0 1 7))
    (for-each (lambda (i) (hash-set! table (remake i) i)) '(11 10 9 2 1))
    (and (equal? (contents) '(#f 1 2 old old old old #f old 9 10 11))
         (= (hash-count (const #t) table) 10)
         (= (hash (make 5) 1000003) (hash (remake 5) 1000003)))))

(define (spreads? make)
  (let ((codes (make-hash-table)))
    (for-each (lambda (i) (hash-set! codes (hash (make i) 4294967291) #t)) (iota count))
    (= (hash-count (const #t) codes) count)))

(define kinds
  (list late
        (lambda (i) (list->vector (late i)))
        (lambda (i) (append (late 0) i))
        (lambda (i) (late (number->string i)))
        (lambda (i) (late (bytevector i)))
        (lambda (i) (late (/ i 7.0)))
        (lambda (i) (nest 200 i))
        (lambda (i) (make-node (late 0) i))
        (lambda (i) (list (vector-ref closures i)))
        (lambda (i) (vector 'a (vector-ref tables i)))
        (lambda (i) (make-string (+ i 200) #\a))
        (lambda (i) (ring (late i) 1))
        own-parent))
(show (filter (lambda (make) (not (and (works? make make) (spreads? make)))) kinds)) ;=> ()
(define (instance i) ((vector-ref types i)))
(show (works? instance instance)) ;=> #t

;; Equal keys may share and cycle differently.
(show (works? (lambda (i) (tree 8 i)) (lambda (i) (shared-tree 8 i)))) ;=> #t
(show (works? (lambda (i) (ring (late i) 1)) (lambda (i) (ring (late i) 3)))) ;=> #t
(show (works? own-parent (lambda (i) (make-node (own-parent i) i)))) ;=> #t

;; A shared part is read once, where this key unfolds to 2^200 parts.
(show (spreads? (lambda (i) (shared-tree 200 i)))) ;=> #t
