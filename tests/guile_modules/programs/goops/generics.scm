(use-modules (oop goops) (goops show) (srfi srfi-9))

;;; Choosing methods.

(define-method (kind (a <integer>) (b <real>)) (cons 'integer-real (next-method)))
(define-method (kind (a <real>) (b <integer>)) (cons 'real-integer (next-method)))
(define-method (kind (a <number>) b . more) (cons more (next-method)))
(define-method (kind (a <string>)) (next-method (string->symbol a) 1))
(define-method (kind (a <symbol>)) (set! a 'changed) (apply next-method '()))
(define-method (kind (a <list>)) 'replaced)
(define-method (kind (a <list>)) (length a))
(define-method (kind . all) all)
(define-method (only (a <char>)) (next-method))
(define-method (nothing))
(define-generic unused)

(show (kind 1 2) (kind 1. 2) (kind 1/2 'x 'y) (kind "s") (kind 's) (kind '()) (kind '(1 2)) (kind)
      (length (generic-function-methods kind)) (only #\a) (only 1) (only) (unused 1) (nothing)
      (generic-function-name kind) (procedure-name kind) (procedure? kind)
      (map method-formals (generic-function-methods kind))
      (map (lambda (method) (eq? (method-generic-function method) only))
           (generic-function-methods only))
      (add-method! (lambda () 1) (method () 1)))

(define-record-type point (make-point x) point? (x point-x))
(define <point> (class-of (make-point 0)))
(define-method (kind (a <point>)) (point-x a))
(let ((secret 7))
  (define-method (defined-inside) secret))

(show (kind (make-point 3)) (defined-inside))

;;; Plain procedures that become generic.

(define (size object) 'unknown)
(define-generic size)
(define-method (size (text <string>)) (string-length text))
(define-accessor first-of)
(define-method (first-of (pair <pair>)) (car pair))
(define-method ((setter first-of) (pair <pair>) value) (set-car! pair value))
(define-class <named> () (size #:accessor size #:init-value 9) (filter #:getter filter #:init-value 1))
(define-class <guarded> () (guard #:getter guard #:init-value 'on))
(define-method (square (text <string>)) (string-append text text))

(show (size 1) (size "abc") (size (make <named>)) (is-a? size <accessor>) (square "ab")
      (let ((pair (list 1))) (set! (first-of pair) 2) (first-of pair))
      (generic-function-name (setter first-of)) (filter (make <named>)) (filter odd? '(1 2))
      (guard (make <guarded>)) (setter kind))

;;; Built-in procedures.

(define-class <money> () (cents #:init-keyword #:cents #:getter cents))
(define-class <debt> (<money>))
(define (money n) (make <money> #:cents n))

(show (+ (money 1) 1) (equal? (money 1) (money 1)))

(define plus +)
(define-method (+ (a <money>) (b <money>)) (money (+ (cents a) (cents b))))
(define-method (+ (a <string>) (b <string>)) (string-append a b))
(define-method (+ (a <integer>) (b <integer>)) 'never)
(define-method (- (a <money>)) (make <debt> #:cents (cents a)))
(define-method (< (a <money>) (b <money>)) (< (cents a) (cents b)))
(define-method (zero? (a <money>)) (zero? (cents a)))
(define-method (equal? (a <money>) (b <money>)) (= (abs (cents a)) (abs (cents b))))
(define-method (write (a <money>) port) (format port "<~a cents>" (cents a)))
(define-method (display (a <debt>) port) (format port "owing ~a" (cents a)))

(define (total n) (do ((i 0 (+ i 1)) (sum (money 0) (+ sum (money i)))) ((= i n) sum)))

(show (+ (money 1) (money 2) (money 3)) (plus "a" "b") (+ 1 2) (+ (money 1) 1) (total 3000)
      (- (money 1)) (- (money 1) 1) (* (money 1) 2) (< (money 1) (money 2) (money 2))
      (sort (list (money 2) (money 1)) <) (zero? (money 0)) (class-name (class-of +))
      (length (generic-function-methods (primitive-generic-generic +)))
      (primitive-generic-generic car) (equal? (money 1) (money -1)) (eqv? (money 1) (money 1))
      (equal? (money 1) (- (money 1))) (equal? (- (money 1)) (- (money -1)))
      (equal? (vector 1 (money 1)) (vector 1 (money -1)))
      (equal? (list (money 1) (money 2)) (list (money 1) (money 3)))
      (member (money 2) (list (money 1) (money -2))) (assoc (money 2) (list (cons (money 2) 'found)))
      (let ((table (make-hash-table)))
        (hash-set! table (money 1) 'found)
        (hash-ref table (money 1)))
      (format #f "~a ~s ~a" (- (money 1)) (- (money 1)) (list (money 2) (- (money 3))))
      (object->string kind) (object->string size))
