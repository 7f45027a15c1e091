;; `load` gives the values of a file's last form.
(define file (in-vicinity (getenv "TMPDIR") "v.scm"))
(define (save text) (call-with-output-file file (lambda (port) (display text port))))
(define (show loader text)
  (save text)
  (write (call-with-values (lambda () (loader file)) list))
  (newline))

(show load "(list 1 2)") ;=> ((1 2))
(show load "1 (begin 2 3) ; The end.\n#;4") ;=> (3)
(show load "(values) (values 1 2)") ;=> (1 2)
(show load "1 (values)") ;=> ()
(show primitive-load "'primitive") ;=> (primitive)
(show load-from-path "'from-path") ;=> (from-path)
(show load "(define-module (loaded)) (module-name (current-module))") ;=> ((loaded))
(write (module-name (current-module)))
(newline) ;=> (guile-user)

;; Where one value is wanted, it is the first.
(save "(values 1 2)")
(write (list (load file)))
(newline) ;=> (1)

;; A file that ends with no expression does not give an earlier one's value.
(define (load-is-unspecified? file) (unspecified? (load file)))
(show load-is-unspecified? "") ;=> (#t)
(show load-is-unspecified? "1 (define x 2)") ;=> (#t)
(show load-is-unspecified? "1 (define-syntax m (syntax-rules ()))") ;=> (#t)
(show load-is-unspecified? "1 (define-library (ends) (import (scheme base)) (begin 2))") ;=> (#t)
