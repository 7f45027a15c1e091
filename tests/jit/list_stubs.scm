;;; The stubs for built-ins on lists give what C gives, and leave the unusual to it.

;; Through an unknown procedure and a known one.
(define-syntax check
  (syntax-rules ()
    ((_ (name operand ...))
     (let ((known (lambda () (list (name operand ...))))
           (unknown (lambda (procedure) (list (procedure operand ...)))))
       (define (outcome call)
         (do ((i 0 (+ i 1))
              (result #f (guard (e (#t (error-object-message e))) (car (call)))))
             ((= i 3) result)))
       (unless (equal? (outcome known) (outcome (lambda () (unknown name))))
         (display "differs: "))
       (write (outcome known))
       (newline)))))

(define big (expt 2 80))

(check (length '())) ;=> 0
(check (length '(a b c))) ;=> 3
(check (length '(a . b))) ;=> "expected a list as argument 1, got"
(check (length '(a) '(b))) ;=> "length: expected 1 argument, got 2"

(check (memq 'b '(a b c))) ;=> (b c)
(check (memq 'd '(a b c))) ;=> #f
(check (memq 'a '(a . b))) ;=> (a . b)
(check (memq 'd '(a . b))) ;=> "expected a list as argument 2, got"
(check (memv #\b '(#\a #\b))) ;=> (#\b)
(check (memv 'b '(a b))) ;=> (b)
(check (memv 2 '(2.0 2))) ;=> (2)
(check (memv 0.0 '(-0.0 0.0))) ;=> (0.0)
(check (memv +nan.0 (list 1 (/ 0. 0.)))) ;=> (+nan.0)
(check (memv 1e300 (list 1 (* 1e300 1)))) ;=> (1.0e300)
(check (memv (* big 1/3) (list big (/ big 3)))) ;=> (1208925819614629174706176/3)

(check (assq 'b '((a . 1) (b . 2)))) ;=> (b . 2)
(check (assq 'c '((a . 1) (b . 2)))) ;=> #f
(check (assq 'b '((a . 1) b))) ;=> "expected a list of pairs as argument 2, got"
(check (assq 'c '((a . 1) . b))) ;=> "expected a list of pairs as argument 2, got"
(check (assv 2 '((1 . a) (2 . b)))) ;=> (2 . b)
(check (assv (+ big 1) (list (cons (+ 1 big) 'found))))
;=> (1208925819614629174706177 . found)

(check (reverse '())) ;=> ()
(check (reverse '(a (b) c))) ;=> (c (b) a)
(check (reverse '(a . b))) ;=> "expected a list as argument 1, got"
(check (append '() 'tail)) ;=> tail
(check (append '(a) '())) ;=> (a)
(check (append '(a b c) '(d . e))) ;=> (a b c d . e)
(check (append '(a . b) '(c))) ;=> "expected a list as argument 1, got"
(check (append '(a) '(b) '(c))) ;=> (a b c)

(check (apply list '())) ;=> ()
(check (apply list (iota 9))) ;=> (0 1 2 3 4 5 6 7 8)
(check (apply list 'a '(b))) ;=> (a b)
(check (apply + (iota 5000))) ;=> 12497500
(check (apply apply (list + '(1 2)))) ;=> 3
(check (apply car '(1 2))) ;=> "car: expected 1 argument, got 2"
(check (apply list '(a . b))) ;=> "expected a list as argument 2, got"
(check (apply 'list '())) ;=> "expected a procedure as argument 1, got"

;; Copies that pass the heap's check, and the tail that `append` shares.
(define long (iota 3000))
(define (copies-agree? count)
  (or (= count 0)
      (let ((joined (append long long)))
        (and (eq? (list-tail joined 3000) long)
             (equal? (reverse (reverse joined)) joined)
             (copies-agree? (- count 1))))))
(check (copies-agree? 8))
;=> #t

(check (list-ref '(a b c) 2)) ;=> c
(check (list-ref '(a b . c) 1)) ;=> b
(check (list-tail '(a b c) 1)) ;=> (b c)
(check (list-tail '(a b . c) 2)) ;=> c
(check (list-tail 'a 0)) ;=> a
(check (list-ref '(a b c) 3)) ;=> "<*>"
(check (list-ref '(a b c) -1)) ;=> "<*>"
(check (list-ref '(a b c) 1.0)) ;=> "<*>"
