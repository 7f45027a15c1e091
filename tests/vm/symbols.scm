;; Symbols and environments last for as long as anything refers to them.
(define (show . items) (write items) (newline))
(define (fresh name) (string->symbol (string-append "made-" name)))
(define (collect) (gc) (do ((i 0 (+ i 1))) ((= i 50)) (fresh (number->string i))) (gc))

(define (in-a-frame name) (let ((symbol (fresh name))) (if (symbol? symbol) (begin (collect) symbol))))
(define in-code (eval `(lambda (,(fresh "parameter")) ',(fresh "constant")) (interaction-environment)))
(eval `(define ,(fresh "variable") 7) (interaction-environment))
(show (in-a-frame "frame") (in-code 0) (begin (collect) (in-code 0))
      (eq? (in-code 0) (fresh "constant")) (eval (fresh "variable") (interaction-environment)))
;=> (made-frame made-constant made-constant #t 7)

(define weak (make-weak-key-hash-table))
(hashq-set! weak (fresh "dropped") 1)
(hashq-set! weak 'written 2)
(collect)
(show (hash-map->list cons weak)) ;=> (((written . 2)))

;; Code keeps the variables of an environment that nothing else does, and syntax keeps its macros.
(define (in-new-environment form) (eval form (environment '(prefix (scheme base) b:) '(only (guile) syntax))))
(define next (in-new-environment '(b:begin (b:define n 0) (b:lambda () (b:set! n (b:+ n 1)) n))))
(define later (in-new-environment '(b:begin (b:define hidden (b:list 1 2)) (syntax (b:car hidden)))))
(define-syntax use-later (lambda (form) later))
(next)
(collect)
(show (next) (next) (use-later)) ;=> (2 3 1)

;; A variable goes on being assigned after the environments that imported it have gone.
(define-library (counter) (export count bump!) (import (scheme base))
  (begin (define count 0) (define (bump!) (set! count (+ count 1)))))
(import (counter))
(do ((i 0 (+ i 1))) ((= i 3))
  (eval '(list (bump!) count) (environment '(scheme base) '(counter)))
  (collect))
(show count) ;=> (3)
