;; What the programs about POSIX share.
(define-module (posix_show)
  #:export (show in-new-folder))

(define (outcome thunk)
  (catch #t
    thunk
    (lambda (key . arguments)
      (if (eq? key 'system-error) (list key (system-error-errno (cons key arguments))) key))))

(define-syntax-rule (show expression ...)
  (begin (begin (write (outcome (lambda () expression))) (newline)) ...))

(define (in-new-folder)
  (chdir (mkdtemp (in-vicinity (or (getenv "TMPDIR") "/tmp") "posix-XXXXXX"))))
