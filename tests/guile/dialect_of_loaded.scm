;; A Guile script has Guile's meanings, and the plain program that loads it keeps its own.
(load "dialects/script.scm")
(write (list (shout "ß") (string-upcase "ß") (leave) (promised))) ;=> ("ß" "SS" (quit 3) own)
(newline)

;; What the program defines later, the script sees.
(define (string-upcase text) 'mine)
(write (shout "ß")) ;=> mine
(newline)
