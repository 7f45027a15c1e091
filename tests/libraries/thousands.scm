;; Defining a library, importing it and using its names take no longer for the libraries before it.
;; If they did, this many would take billions of steps.
;modes off
(define (numbered prefix i) (string->symbol (string-append prefix (number->string i))))

(do ((i 0 (+ i 1))) ((= i 50000))
  (eval `(begin (define-library (numbered ,i)
                  (export (rename car ,(numbered "first" i)) cdr cons list vector)
                  (import (scheme base)))
                (import (numbered ,i))
                ,(numbered "first" i))
        (current-module)))
(write (first49999 (first0 '((done)))))
(newline) ;=> done
