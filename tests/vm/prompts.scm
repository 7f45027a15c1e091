(define (show x) (write x) (newline))
(define tag (make-prompt-tag))
(define (suspend thunk) (call-with-prompt tag thunk (lambda (k . _) k)))

(show (call-with-prompt tag (lambda () (+ 1 (abort-to-prompt tag 2 3))) (lambda (k a b) (list a b))))
;=> (2 3)

;; A composable continuation returns to its caller, as often as it is called.
(define twice (suspend (lambda () (* 2 (abort-to-prompt tag)))))
(show (+ 1 (twice (twice 5)))) ;=> 21
(define deep
  (suspend (lambda () (let descend ((n 6000)) (if (= n 0) (abort-to-prompt tag) (+ 1 (descend (- n 1))))))))
(show (deep (deep 0))) ;=> 12000

;; It brings its own bindings, handlers and extents, on top of the caller's.
(define p (make-parameter 'global))
(define q (make-parameter 'global))
(define inner
  (parameterize ((q 'at-capture))
    (suspend (lambda ()
               (list (parameterize ((p 'inside))
                       (dynamic-wind (lambda () (display "[") )
                                     (lambda () (abort-to-prompt tag) (list (p) (q)))
                                     (lambda () (display "]"))))
                     (p))))))
(show (parameterize ((p 'caller) (q 'caller)) (list (inner) (p))))
;=> [][](((inside caller) caller) caller)

(define guarded (suspend (lambda () (guard (e ((symbol? e) 'inner)) (raise (abort-to-prompt tag))))))
(show (map (lambda (x) (guard (e (#t 'caller)) (guarded x))) '(a 1))) ;=> (inner caller)

;; And its own prompts.
(define nested
  (suspend (lambda ()
             (+ 100 (call-with-prompt 'other
                                      (lambda () (+ 10 (abort-to-prompt 'other (abort-to-prompt tag))))
                                      (lambda (k x) (k (k x))))))))
(show (list (nested 1) (nested 2))) ;=> (121 122)

(show (let/ec out (for-each (lambda (x) (when (> x 1) (out x))) '(1 2 3)) 'none)) ;=> 2
(show (let/ec outer (let/ec inner (outer 'outer)) 'inner)) ;=> outer
(show (guard (e (#t (error-object-message e))) (abort-to-prompt 'missing)))
;=> "abort to an unknown prompt:"

;; A handler that aborts and is resumed does not outlive its extent.
(show (with-exception-handler (lambda (e) 'outer)
        (lambda ()
          (with-exception-handler (lambda (e) (if (eq? e 'ask) (abort-to-prompt 't) 'inner))
            (lambda () (call-with-prompt 't (lambda () (raise-continuable 'ask)) (lambda (k) (k 1)))))
          (raise-continuable 'later))))
;=> outer

;; Once it is resumed, it is still hidden from itself.
(show (with-exception-handler (lambda (e) (list 'outer e))
        (lambda ()
          (with-exception-handler (lambda (e) (raise-continuable (abort-to-prompt 't)))
            (lambda () (call-with-prompt 't (lambda () (raise-continuable 'ask)) (lambda (k) (k 1))))))))
;=> (outer 1)

;; Where a continuation is resumed inside itself, each copy of its `guard` has its own prompt.
(define guarded
  (suspend (lambda () (list (guard (e ((begin (set-car! e (+ (car e) 1)) (= (car e) 2)) 'second))
                              ((abort-to-prompt tag)))))))
(show (guarded (lambda () (guarded (lambda () (raise (list 0))))))) ;=> (second)

;; As in Guile, a thunk that a jump runs may abort, but what it captures cannot be resumed.
(define (resume-message thunk) (guard (e (#t (error-object-message e))) ((suspend thunk))))
(define (yield) (abort-to-prompt tag))
(show (resume-message (lambda () (catch 'x (lambda () (dynamic-wind list (lambda () (throw 'x)) yield)) list))))
;=> "cannot resume a continuation that a dynamic-wind thunk captured during a jump"
(define entered? #f)
(define (yield-on-return) (if entered? (abort-to-prompt 'inner) (set! entered? #t)))
(show (resume-message
       (lambda () (call-with-prompt 'inner (lambda () (dynamic-wind yield-on-return yield list)) (lambda (k) (k))))))
;=> "cannot resume a continuation that a dynamic-wind thunk captured during a jump"
(show ((suspend (lambda () (dynamic-wind list (lambda () 'returned) yield))))) ;=> returned
