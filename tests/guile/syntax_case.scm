(define (show . values) (write values) (newline))

;; Hygiene, both ways.
(define-syntax swap!
  (lambda (form)
    (syntax-case form ()
      ((_ a b) (and (identifier? #'a) (identifier? #'b)) #'(let ((t a)) (set! a b) (set! b t)))
      ((_ a b) #''not-names))))
(show (let ((t 1) (let 2)) (swap! t let) (list t let)) (swap! 1 2)) ;=> ((2 1) not-names)

;; Templates of one call share their names; those of two calls do not.
(define (reference) #'t)
(define-syntax shared
  (lambda (form) (syntax-case form () ((_ e) #`(let ((t 'inner)) (list #,(reference) e))))))
(show (let ((t 'outer)) (shared (shared t)))) ;=> ((inner (inner outer)))

;; Breaking hygiene, also from inside another macro.
(define-syntax aif
  (lambda (form)
    (syntax-case form ()
      ((self test yes no)
       (with-syntax ((it (datum->syntax #'self 'it))) #'(let ((it test)) (if it yes no)))))))
(define-syntax-rule (or-else a b) "Gives a or b." (aif a it b))
(show (aif (memv 2 '(1 2)) it 'no) (let ((it 'mine)) (list (or-else 1 it) (or-else #f it))))
;=> ((2) (1 mine))

(define-syntax define-getters
  (lambda (form)
    (define (getter name field)
      (datum->syntax name (string->symbol (string-append (symbol->string (syntax->datum name)) "-"
                                                         (symbol->string (syntax->datum field))))))
    (syntax-case form ()
      ((_ name field ...)
       #`(begin #,@(let next ((fields #'(field ...)) (index 0))
                     (if (null? fields)
                         '()
                         (cons #`(define (#,(getter #'name (car fields)) v) (vector-ref v #,index))
                               (next (cdr fields) (+ index 1))))))))))
(define-getters point x y)
(show (point-y #(1 2)) (let () (define-getters box w) (box-w #(3)))) ;=> (2 3)

(define-syntax parallel-set!
  (lambda (form)
    (syntax-case form (<-)
      ((_ (name <- value) ...)
       (with-syntax (((t ...) (generate-temporaries #'(name ...))))
         #'(let ((t value) ...) (set! name t) ...)))
      (_ #''no-arrow))))
(show (let ((a 1) (b 2)) (parallel-set! (a <- b) (b <- a)) (list a b))
      (let ((<- 0)) (parallel-set! (a <- 1)))) ;=> ((2 1) no-arrow)

(define-syntax compare
  (lambda (form)
    (syntax-case form ()
      ((_ a) #`(list #,(free-identifier=? #'a #'car) #,(bound-identifier=? #'a #'car))))))
(show (compare car) (let ((car 1)) (compare car))) ;=> ((#t #f) (#f #f))

;; Syntax outside any macro.
(show (syntax->datum
       (syntax-case '(1 (2 3) (4) . 5) () ((a (b c ...) ... . d) #'(#(a d) (c ... b) ...))))
      (bound-identifier=? #'a #'a) (identifier? 'a)) ;=> ((#(1 5) (3 2) (4)) #t #f)
(show (syntax->datum #`(1 #,@(list 2 3) #(#,(+ 2 2)) . #,5))
      (equal? (syntax->datum #`(a #`(b #,(c #,(+ 1 1))))) '(a #`(b #,(c 2)))))
;=> ((1 2 3 #(4) . 5) #t)

;; Macros that make macros, and local ones.
(define-syntax define-lister
  (lambda (form)
    (syntax-case form ()
      ((_ name tag)
       #'(define-syntax name
           (lambda (use) (syntax-case use () ((_ x (... ...)) #'(list 'tag x (... ...))))))))))
(define-lister tagged here)
(show (tagged 1 2)
      (let ((x 'outer)) (let-syntax ((m (lambda (form) #'x))) (let ((x 'inner)) (list (m) m)))))
;=> ((here 1 2) (outer outer))

;; Names as macros.
(define cell (list 1))
(define-syntax first-of-cell (identifier-syntax (_ (car cell)) ((set! _ v) (set-car! cell v))))
(define-syntax head (identifier-syntax car))
(set! first-of-cell 7)
(show first-of-cell (head cell) (map head '((1)))) ;=> (7 7 (1))

(define-syntax-parameter return (lambda (form) (syntax-violation 'return "misplaced" form)))
(define-syntax-rule (block body ...)
  (call/cc (lambda (k) (syntax-parameterize ((return (syntax-rules () ((_ v) (k v))))) body ...))))
(define-syntax-rule (give-up) (return 'gave-up))
(show (block (return 1) 2) (block (list (block (give-up)) 3))) ;=> (1 (gave-up 3))
(show (catch 'syntax-error (lambda () (primitive-eval '(return 1))) (lambda (key . _) key)))
;=> (syntax-error)

;; A name that a built-in macro hands over leads to its public neighbours, but not to internal ones.
(use-modules (srfi srfi-26))
(define-syntax beside
  (lambda (form)
    (syntax-case form ()
      ((_ name context) (datum->syntax #'context (syntax->datum #'name))))))
(define-syntax-rule (neighbour name) (let-syntax ((m (syntax-rules () ((_ x) (beside name x)))))
                                       ((cut m <>) 0)))
(define %syntax-items 'mine)
(show (neighbour argument) (neighbour %syntax-items)) ;=> (0 mine)

;; Macros over plain data.
(define-macro (with-it value . body) "Binds it." `(let ((it ,value)) ,@body))
(defmacro twice (form) `(begin ,form ,form))
(define-macro five (lambda () 5))
(show (with-it 2 (twice (set! it (* it (five)))) it)) ;=> (50)

(begin
  (eval-when (expand load eval) (define (double n) (* n 2)))
  (define-macro (doubled n) (double n))
  (define-once fixed (doubled 4)))
(define-once fixed 0)
(define-inlinable (next n) (+ n 1))
(show (next fixed)) ;=> (9)

;; As an item, an unquoting form takes any number of operands.
(let ((one 1) (more '(2 3)))
  (show (syntax->datum #`(0 (unsyntax one one) (unsyntax) (unsyntax-splicing more more)))
        (syntax->datum #`#((unsyntax one one) (unsyntax-splicing)))
        (equal? (syntax->datum #`(#`((unsyntax #,one #,one)))) '(#`((unsyntax 1 1))))))
;=> ((0 1 1 2 3 2 3) #(1 1) #t)

;; A pattern variable stands for its part as that was given, whether plain or syntax.
(show (syntax-case (list 1 2) () ((a b) #'b))
      (syntax-case '(1 (x y) 3) () ((a b . c) #'(b c)))
      (syntax-case '#(1 2) () (#(a ...) #'(a ...)))
      (syntax-case '(else 1) (else) ((else 2) 'two) ((else 1) 'one))
      (with-syntax ((n 5)) (+ #'n 1))
      #`(#,@(list 1 2))) ;=> (2 ((x y) (3)) (1 2) one 6 (1 2))
(show (syntax-case (cons 'a (cadr #`(b #,(datum->syntax #'here '(c d))))) ()
        ((name ...) (map identifier? #'(name ...))))) ;=> ((#f #t #t))
