;;; The current ports, and the port procedures that call procedures; the rest are in
;;; vm/builtins/io/. A port is closed when the procedure returns, and stays open if it escapes.

(define current-input-port (%port-parameter 0))
(define current-output-port (%port-parameter 1))
(define current-error-port (%port-parameter 2))

(define-syntax %then-close
  (syntax-rules ()
    ((_ port expression)
     (%values-then expression (close-port port)))))

(define (call-with-port port procedure)
  (%check 'call-with-port 1 port port? "a port")
  (%check-procedure 'call-with-port 2 procedure)
  (%then-close port (procedure port)))

;; Opens the file for `who`, whose arguments are `path`, `procedure` and Guile's keywords. Opening
;; for output empties the file, so the procedure is checked first.
(define (%open-for who open path procedure keywords)
  (%check-procedure who 2 procedure)
  (with-exception-handler (lambda (condition) (%raise-as who condition))
    (lambda () (apply open path keywords))))

(define (call-with-input-file path procedure . keywords)
  (let ((port (%open-for 'call-with-input-file open-input-file path procedure keywords)))
    (%then-close port (procedure port))))

(define (call-with-output-file path procedure . keywords)
  (let ((port (%open-for 'call-with-output-file open-output-file path procedure keywords)))
    (%then-close port (procedure port))))

(define (with-input-from-file path thunk . keywords)
  (let ((port (%open-for 'with-input-from-file open-input-file path thunk keywords)))
    (%then-close port (%parameterize (list current-input-port) (list port) thunk))))

(define (with-output-to-file path thunk . keywords)
  (let ((port (%open-for 'with-output-to-file open-output-file path thunk keywords)))
    (%then-close port (%parameterize (list current-output-port) (list port) thunk))))

(define (call-with-output-string procedure)
  (%check-procedure 'call-with-output-string 1 procedure)
  (let ((port (open-output-string)))
    (procedure port)
    (get-output-string port)))

(define (with-output-to-string thunk)
  (%check-procedure 'with-output-to-string 1 thunk)
  (let ((port (open-output-string)))
    (%parameterize (list current-output-port) (list port) thunk)
    (get-output-string port)))
