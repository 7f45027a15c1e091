(use-modules (ice-9 sandbox) (ice-9 poe) (system vm vm))

(define (show . values) (write values) (newline))
(define (outcome form . options)
  (catch #t
    (lambda () (apply eval-in-sandbox form options))
    (lambda (key origin message . rest) (if (eq? key 'limit-exceeded) message key))))
(define ample '(#:time-limit 600 #:allocation-limit #e1e12))

(show (apply outcome '(map (lambda (x) (* x x)) (iota 4)) ample)
      (apply outcome '(display "out") ample)
      (apply outcome '(set-car! (list 1) 2) ample)
      (apply outcome '(let ((pair (list 1))) (set-car! pair 2) pair)
             #:bindings all-pure-and-impure-bindings ample))
(show (outcome '(let spin () (spin)) #:time-limit 0.01 #:allocation-limit #e1e12)
      (outcome '(let waste ((list '())) (waste (make-list 100 0))) #:time-limit 600)
      (outcome '(let dive ((n 0)) (+ 1 (dive n))) #:time-limit 600))

;; A handler of overflow may leave, or give more room.
(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1)))))
(define (limited words thunk)
  (catch 'too-deep
    (lambda () (call-with-stack-overflow-handler words thunk (lambda () (throw 'too-deep words))))
    list))
(define extensions 0)
(show (limited 10000 (lambda () (depth 10)))
      (limited 10000 (lambda () (catch 'stack-overflow (lambda () (depth 200000)) list)))
      (call-with-stack-overflow-handler 10000
                                        (lambda () (depth 200000))
                                        (lambda () (set! extensions (+ extensions 1)) 50000))
      (depth 200000))
(show (< 1 extensions 100))

;; This memoizes in a weak table with a hash function of its own.
(define calls 0)
(define counted (pure-funcq (lambda (x) (set! calls (+ calls 1)) x)))
(show (map counted '(a b)))
(define table (make-weak-key-hash-table))
(hashx-set! hashq assq table 'key 1)
(hashx-set! hashq assq table 'key 2)
(show (hashx-ref hashq assq table 'key) (hash-fold acons '() table))
(hashx-remove! hashq assq table 'key)
(show (hashx-ref hashq assq table 'key 'gone))
