(use-modules (ice-9 match) (srfi srfi-9) (system base pmatch))

(define (show . values) (write values) (newline))

(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(define pair-type (make-record-type 'duo '(left right)))

(define (describe value)
  (match value
    (($ point 0 y) (list 'on-axis y))
    (($ pair-type left right) (list 'duo left right))
    (('let ((names values) ...) body ..1) (list names values body))
    (#(first rest ...) (list first rest))
    ((? string? (= string-length size)) size)
    ((and (x x) whole) (list 'twins whole))
    (`(,(or 'add 'sub) ,(? number? n)) n)
    (((? keyword? key) . _) key)
    ((_ *** 'needle) 'deep)
    ((not ()) 'other)))

(for-each (lambda (value) (show (describe value)))
          (list (make-point 0 2) ((record-constructor pair-type) 1 2) '(let ((a 1) (b 2)) a b)
                #(1 2 3 4) "four" '(z z) '(sub 3) '(#:key 1 2) '(a (b (c needle))) 5))
(show (catch 'match-error (lambda () (describe '())) list))
(show (match-let* (((a . b) '(1 . 2)) (#(c) (vector b))) (list a c))
      (map (match-lambda ((key . value) value)) '((a . 1)))
      (let ((pair (list 1 2))) (match pair ((_ (set! store)) (store 3) pair)))
      (pmatch '(f 1 2) ((g . ,rest) 'no) ((f ,a ,b) (guard (< a b)) (+ a b))))
