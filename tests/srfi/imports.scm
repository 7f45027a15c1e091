;;; How the SRFIs are named, and what they leave at the top level.
(include "support/show.scm")

(define (value name . libraries)
  (guard (condition (#t 'unbound))
    (eval name (if (null? libraries) (interaction-environment) (apply environment libraries)))))

(define numbers '(1 2 6 8 9 11 13 14 16 23 26 27 28 31 39 41 43 64 69 98 132 133 151))
(show (filter (lambda (number)
                (let ((name (string->symbol (string-append "srfi-" (number->string number)))))
                  (not (and (memq name (features))
                            (value `(cond-expand ((and ,name (library (srfi ,name))) #t)
                                                 (else #f)))))))
              numbers)) ;=> ()
(show (cond-expand ((or srfi-999 (library (srfi srfi-999))) 'present) (else 'absent))) ;=> absent

(show (eq? (value 'take '(srfi 1)) (value 'take '(srfi srfi-1)))) ;=> #t
(show (map (lambda (name library) (eq? (value name '(scheme base)) (value name library)))
           '(member string-map make-parameter) '((srfi 1) (srfi 13) (srfi 39)))) ;=> (#t #t #t)

;; Importing elsewhere has changed nothing here.
(show (value 'take) (value 'kmp-step) (list-index '(a b) 'b) (list-index '(a b) 'c))
;=> unbound unbound 1 #f
(show (cons* 1 '(2)) (delete 1 '(1 2)) (string-index "ab" #\b) (char-set-size char-set:ascii))
;=> (1 2) (2) 1 128
(show (logcount 7) (logbit? 1 2) (logtest 1 2) (bit-extract 12 2 4)) ;=> 3 #t #f 3
