(use-modules (ice-9 peg))

(define (show . values) (write values) (newline))

(define-peg-string-patterns
  "sum <-- (product ('+' / '-') sum) / product
product <-- (value ('*' / '/') product) / value
value <-- number / open sum close
number <-- [0-9]+
open < '('
close < ')'
")
(show (peg:tree (match-pattern sum "1+(23*4)-5")) (match-pattern sum "x"))

(define-peg-pattern word all (+ (or (range #\a #\z) "é")))
(define-peg-pattern gap none (+ " "))
(define-peg-pattern words all (and word (* (and gap word)) (not-followed-by peg-any)))
(let ((found (search-for-pattern word "12 café 3")))
  (show (peg:start found) (peg:end found) (peg:substring found)))
(show (keyword-flatten '(word) (peg:tree (match-pattern words "one two  three"))))
