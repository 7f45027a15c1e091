;; quasiquote, in lists, vectors and itself.
(define (show x) (write x) (newline))
(define x 1)
(define xs '(2 3))

(show `(a ,x ,@xs b)) ;=> (a 1 2 3 b)
(show `(,@xs . ,x)) ;=> (2 3 . 1)
(show `(,@'() . tail)) ;=> tail
(show `((,x) #(,x ,@xs))) ;=> ((1) #(1 2 3))
(show `#(a unquote x)) ;=> #(a unquote x)
(show `,x) ;=> 1
(show `(a b ,x c ,@xs ,@xs d ,x e f . g)) ;=> (a b 1 c 2 3 2 3 d 1 e f . g)
(show (equal? `(a `(b ,(c ,x) ,@(d ,@xs))) '(a `(b ,(c 1) ,@(d 2 3))))) ;=> #t
(show (equal? `(a `(b ,,@xs)) '(a `(b (unquote 2 3))))) ;=> #t

;; What needs no evaluation is shared between calls.
(define (make) `(,x (constant) end))
(show (list (eq? (make) (make)) (eq? (cdr (make)) (cdr (make))))) ;=> (#f #t)

;; From left to right.
(define (next!) (set! x (+ x 1)) x)
(show `(,(next!) (,(next!)) ,@(list (next!)) . ,(next!))) ;=> (2 (3) 4 . 5)

;; As an item, an unquoting form takes any number of operands.
(set! x 1)
(show `(0 (unquote x x) (unquote) (unquote-splicing xs xs) (unquote-splicing))) ;=> (0 1 1 2 3 2 3)
(show `#((unquote x x) (unquote-splicing xs xs))) ;=> #(1 1 2 3 2 3)
(show `((unquote))) ;=> ()
(show `(0 unquote x x)) ;=> (0 unquote x x)
(show (equal? `(0 `((unquote ,x ,@xs))) '(0 `((unquote 1 2 3))))) ;=> #t
(show (eval `(let ((y 4)) `(0 ,,@'(y y))) (interaction-environment))) ;=> (0 4 4)
