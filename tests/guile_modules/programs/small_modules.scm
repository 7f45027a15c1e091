(use-modules (ice-9 curried-definitions) (ice-9 common-list) (srfi srfi-42))

(define (show . values) (write values) (newline))

(define ((adder n) x) (+ n x))
(show ((adder 1) 2) (uniq '(a b a c)))
(show (list-ec (: i 4) (: j i) (cons i j)))
