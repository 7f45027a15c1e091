;; Redefining a variable that holds a primitive takes no time in proportion to the program, whether
;; it is one variable that all the program calls, or a new one each time.
;modes default off
(define (run form) (eval form (interaction-environment)))
(define (name prefix i) (string->symbol (string-append prefix (number->string i))))
(define op +)
(do ((i 0 (+ i 1))) ((= i 40000))
  (run `(begin (define op ,(if (odd? i) '- '+)) (define ,(name "own" i) +)))
  (run `(define (,(name "f" i) x) (op (,(name "own" i) x 1) 1)))
  (run `(define ,(name "own" i) *)))
(write (run '(list (f0 5) (f39999 5))))
(newline) ;=> (4 4)
