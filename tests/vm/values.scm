;; Where one value is wanted, several give the first and none is an error.
(use-modules (sonde hooks))
(define (show . items) (write items) (newline))
(define (two) (values 1 2))
(define (none) (values))
(define (all thunk) (call-with-values thunk list))
(define (message thunk) (guard (e (#t (error-object-message e))) (thunk)))

;; Runs `thunk` until it is hot, and gives the one result that it always had.
(define (always thunk)
  (let ((first (thunk)))
    (do ((i 0 (+ i 1))) ((= i 300) first)
      (unless (equal? (thunk) first) (error "the result changed:" first (thunk))))))
(define-syntax show-each
  (syntax-rules () ((_ expression ...) (show (always (lambda () expression)) ...))))

(show-each (if (values #f 'missing) 'found 'absent)) ;=> (absent)
(show-each (map (lambda (x) (floor/ x 2)) '(5 7))) ;=> ((2 3))
(show-each (+ 1 (two)) (list (two) (two)) (let ((x (two))) x) (vector (exact-integer-sqrt 17)))
;=> (2 (1 1) 1 #(4))
(define global (two))
(show-each global (begin (set! global (values 5 6)) global)) ;=> (1 5)
(show-each (all (lambda () (or (two) 3))) (all (lambda () (or #f (two)))) (all (lambda () (and 1 (two)))))
;=> ((1) (1 2) (1 2))
(show-each (do ((i (two) (values (+ i 1) 'extra))) ((= i 3) i))) ;=> (3)
(show-each (list (apply values '(7 8)) ((car (list values)) 7 8))) ;=> ((7 7))

;; Forms that do something after their body pass on all its values, or the first.
(define p (make-parameter 0))
(define (through body)
  (list (lambda () (dynamic-wind none body none))
        (lambda () (parameterize ((p 1)) (body)))
        (lambda () (guard (e (#f #f)) (body)))
        (lambda () (guard (e (#t (body))) (raise 1)))
        (lambda () (with-exception-handler (lambda (e) (body)) (lambda () (raise-continuable 1))))
        (lambda () (call-with-prompt 'tag body list))
        (lambda () (call/cc (lambda (k) (call-with-values body k))))
        (lambda () (call/ec (lambda (k) (call-with-values body k))))
        (lambda () (call-with-port (open-input-string "") (lambda (port) (body))))
        (lambda () (force (delay (body))))))
(show-each (map all (through two))) ;=> (((1 2) (1 2) (1 2) (1 2) (1 2) (1 2) (1 2) (1 2) (1 2) (1 2)))
(show-each (map all (through none))) ;=> ((() () () () () () () () () ()))
(show-each (map (lambda (thunk) (thunk)) (through two))) ;=> ((1 1 1 1 1 1 1 1 1 1))
(show (eval '(values 1 2) (interaction-environment)) ((const 3 4))) ;=> (1 3)

(show-each (message (lambda () (list (none)))) (message (lambda () (if (values) 1 2))))
;=> ("expected 1 value, got 0" "expected 1 value, got 0")
(show-each (message (lambda () (+ 1 (call/cc (lambda (k) (k))))))) ;=> ("expected 1 value, got 0")
(show-each (begin (none) (two) (for-each (lambda (x) (none)) '(1)) 'ignored)) ;=> (ignored)

;; The caller may lie beneath a boundary of the stack.
(define (down n) (if (= n 0) (two) (values (+ 1 (down (- n 1))) 'extra)))
(show (down 10000)) ;=> (10001)

;; A return hook sees every value, and the caller still gets the first.
(define seen #f)
(define hook (attach-hook 'return (lambda (frame) (set! seen (frame-return-values frame))) #:only (list two)))
(show-each (let ((x (two))) (list x seen)) (all two)) ;=> ((1 (1 2)) (1 2))
