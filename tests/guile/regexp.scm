;; What Guile refuses in the locale C.UTF-8: ranges beyond ASCII, and null characters in the text.
(define (show pattern text . flags)
  (let ((match (regexp-exec (apply make-regexp pattern flags) text)))
    (write (and match (cdr (vector->list match))))
    (newline)))

(show "[α-ω]+" "abc αβω Ω") ;=> ((4 . 7))
(show "[α-ω]+" "abc ΑΒΩ" regexp/icase) ;=> ((4 . 7))
(show "[^а-я ]+" "да нет yes") ;=> ((7 . 10))
(show "[x-é]+" "awxz~àéê") ;=> ((2 . 7))
(show "[][:digit:]一-龥]+" "a]1日本b") ;=> ((1 . 5))
(show "\\[α-ω]" "β[α-ω]") ;=> ((1 . 6))
(show "b" "a\x0;b") ;=> ((2 . 3))
(display (catch #t (lambda () (make-regexp "[ω-α]")) (lambda (key . arguments) key)))
(newline) ;=> regular-expression-syntax

;; A pattern that is changed afterwards is another pattern.
(define pattern (string #\a))
(show pattern "ab") ;=> ((0 . 1))
(string-set! pattern 0 #\b)
(show pattern "ab") ;=> ((1 . 2))
