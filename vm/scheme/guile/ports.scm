;;; The port procedures that Guile adds to R7RS; the rest are in vm/builtins/guile/ports.c.

(define force-output (%renamed 'force-output flush-output-port))
(define close (%renamed 'close close-port))
(define the-eof-object (eof-object))
(define current-warning-port current-error-port)

(define (set-current-input-port port)
  (%check 'set-current-input-port 1 port input-port? "an input port")
  (current-input-port port))

(define (set-current-output-port port)
  (%check 'set-current-output-port 1 port output-port? "an output port")
  (current-output-port port))

(define (set-current-error-port port)
  (%check 'set-current-error-port 1 port output-port? "an output port")
  (current-error-port port))

(define (%with-port who parameter port thunk)
  (%check who 1 port port? "a port")
  (%check-procedure who 2 thunk)
  (%parameterize (list parameter) (list port) thunk))

(define (with-input-from-port port thunk)
  (%with-port 'with-input-from-port current-input-port port thunk))

(define (with-output-to-port port thunk)
  (%with-port 'with-output-to-port current-output-port port thunk))

(define (with-error-to-port port thunk)
  (%with-port 'with-error-to-port current-error-port port thunk))

(define (with-input-from-string text thunk)
  (%check 'with-input-from-string 1 text string? "a string")
  (%with-port 'with-input-from-string current-input-port (open-input-string text) thunk))

(define (with-error-to-string thunk)
  (%check-procedure 'with-error-to-string 1 thunk)
  (call-with-output-string (lambda (port) (with-error-to-port port thunk))))

(define (call-with-input-string text procedure)
  (%check 'call-with-input-string 1 text string? "a string")
  (%check-procedure 'call-with-input-string 2 procedure)
  (procedure (open-input-string text)))

(define (unread-string text port)
  (%check 'unread-string 1 text string? "a string")
  (do ((index (- (string-length text) 1) (- index 1)))
      ((< index 0) text)
    (unread-char (string-ref text index) port)))

(define object->string
  (case-lambda
    ((object) (object->string object %program-write))
    ((object print)
     (%check-procedure 'object->string 2 print)
     (call-with-output-string (lambda (port) (print object port))))))

(define (peek first . others)
  (let ((objects (cons first others)))
    (newline)
    (display ";;; ")
    (%program-write objects (current-output-port))
    (newline)
    (car (last-pair objects))))

(define pk peek)

(define (warn first . others)
  (let ((objects (cons first others)))
    (display (string-append "\n;;; WARNING " (%shown objects) "\n") (current-warning-port))
    (car (last-pair objects))))

;;; For (ice-9 rdelim) and (ice-9 textual-ports), where `read-string` has another meaning.

(define %read-string read-string)

(define (%read-all who port)
  (%check who 1 port input-port? "an input port")
  (let gather ((chunks '()))
    (let ((chunk (read-string 65536 port)))
      (cond ((eof-object? chunk) (string-concatenate-reverse chunks))
            ((< (string-length chunk) 65536) (string-concatenate-reverse (cons chunk chunks)))
            (else (gather (cons chunk chunks)))))))
