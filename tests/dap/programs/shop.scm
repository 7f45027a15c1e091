;;; A program to debug. Tests find its lines by the comments that end them.
(define-record-type <item> (make-item name price) item? (name item-name) (price item-price))

(define tax 2)

(define (cost item)
  (let ((price (item-price item)))  ;price
    (* price tax)))                 ;tax

(define (charge item)
  (cost item))                      ;charge

(define (total items)
  (let loop ((rest items) (sum 0))
    (if (null? rest)
        sum
        (let ((amount (charge (car rest))))       ;amount
          (loop (cdr rest) (+ sum amount))))))    ;add

(define (counter count)
  (lambda () (set! count (+ count 1)) count))

(define (show items)
  (let ((big (make-vector 1000000 'x))
        (table (make-hash-table))
        (next (counter 7))
        (dotted (cons 1 "twö"))
        (ring (list 1 2))
        (bytes (bytevector 4 5 6))
        (grid (make-array 0 2 3)))
    (vector-set! big 765432 items)
    (hash-set! table 'one 1)
    (hash-set! table '(a b) items)
    (set-cdr! (cdr ring) ring)
    (display (total items))         ;show
    (newline)
    (list big table next dotted ring bytes grid)))

(show (list (make-item 'tea 3) (make-item 'jam 4) (make-item 'oil 5)))  ;main
