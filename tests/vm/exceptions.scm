(define (show x) (write x) (newline))
(define (failure thunk)
  (guard (e ((error-object? e) (cons (error-object-message e) (error-object-irritants e))))
    (thunk)))

(show (with-exception-handler (lambda (e) (* e 2)) (lambda () (+ 1 (raise-continuable 20))))) ;=> 41
(show (guard (e ((symbol? e) (list 'outer e))) (guard (e ((string? e) 'inner)) (raise 'up))))
;=> (outer up)

;; A guard that declines raises again where the raise was, so the handler's value goes there.
(show (with-exception-handler (lambda (e) 5)
                              (lambda () (guard (e (#f 0)) (+ 1 (raise-continuable 'x)))))) ;=> 6

;; A handler runs with the handlers outside it.
(show (guard (e (#t e))
        (with-exception-handler (lambda (e) (raise (list 'from-handler e))) (lambda () (raise 1)))))
;=> (from-handler 1)
(show (failure (lambda () (with-exception-handler (lambda (e) 0) (lambda () (raise 'oops))))))
;=> ("an exception handler returned from a raise that cannot continue:" oops)

(define (two a b) a)
(show (failure (lambda () (two 1)))) ;=> ("two: expected 2 arguments, got 1")
(show (failure (lambda () (list (two 1 2 3))))) ;=> ("two: expected 2 arguments, got 3")
(define either (case-lambda ((a) 1) ((a b c . d) 2)))
(show (failure (lambda () (either 1 2)))) ;=> ("either: expected 1 or at least 3 arguments, got 2")
(show (failure (lambda () (apply car '())))) ;=> ("car: expected 1 argument, got 0")
(show (failure (lambda () (5 6)))) ;=> ("expected a procedure to call, got" 5)
(show (failure (lambda () nowhere))) ;=> ("unbound variable:" nowhere)
(show (failure (lambda () (set! nowhere 1)))) ;=> ("unbound variable:" nowhere)
(show (failure (lambda () (letrec ((a (+ b 1)) (b 2)) a))))
;=> ("variable used before its definition:" b)
(show (failure (lambda () (dynamic-wind 1 2 3))))
;=> ("expected a procedure as argument 1, got" 1)
(show (failure (lambda () (parameterize ((two 1)) 0))))
;=> ("parameterize: expected a parameter, got" #<procedure two>)

;; A throw from a throw handler is offered to the handlers of the first throw, inner ones too.
(write (with-throw-handler 'first
         (lambda () (catch 'second (lambda () (throw 'first)) (lambda (key) 'inner)))
         (lambda (key) (throw 'second))))
(newline) ;=> inner
