;;; The port procedures that Guile adds to R7RS; the rest are in vm/builtins/guile/ports.c.

(define force-output (%renamed 'force-output flush-output-port))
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

(define (with-error-to-file path thunk . keywords)
  (let ((port (%open-for 'with-error-to-file open-output-file path thunk keywords)))
    (%then-close port (with-error-to-port port thunk))))

(define (open-io-file path . keywords)
  (apply open-file path OPEN_BOTH keywords))

(define OPEN_READ "r")
(define OPEN_WRITE "w")
(define OPEN_BOTH "r+")
(define *null-device* "/dev/null")

(define (port-mode port)
  (%check 'port-mode 1 port port? "a port")
  (string-append (cond ((not (input-port? port)) OPEN_WRITE)
                       ((output-port? port) OPEN_BOTH)
                       (else OPEN_READ))
                 (if (eq? (%port-buffering port) 'none) "0" "")))

(define (unread-string text . optionals)
  (%check 'unread-string 1 text string? "a string")
  (%let-optionals 'unread-string 2 optionals ((port (current-input-port)))
    (do ((index (- (string-length text) 1) (- index 1)))
        ((< index 0) text)
      (unread-char (string-ref text index) port))))

(define (drain-input port)
  (%check 'drain-input 1 port input-port? "an input port")
  (let ((drained (open-input-bytevector (%take-buffered port most-positive-fixnum))))
    (set-port-encoding! drained (port-encoding port))
    (%read-all 'drain-input drained)))

;;; Positions.

(define (ftell port) (seek port 0 SEEK_CUR))
(define file-position ftell)

(define (file-set-position port offset . optionals)
  (%let-optionals 'file-set-position 3 optionals ((whence SEEK_SET))
    (seek port offset whence)))

;;; Encodings. In the place of a port, #f stands for those that are yet to be opened.

(define %default-port-encoding (%wrap-parameter (%encoding-parameter)))
(define %default-port-conversion-strategy (%wrap-parameter (%conversion-parameter)))

(define (port-conversion-strategy port)
  (if port (%ports:port-conversion-strategy port) (fluid-ref %default-port-conversion-strategy)))

(define (set-port-conversion-strategy! port strategy)
  (%ports:set-port-conversion-strategy! (or port (open-output-string)) strategy)
  (unless port
    (fluid-set! %default-port-conversion-strategy strategy)))

(define (file-encoding port)
  (and=> (%declared-encoding port) string-upcase))

;;; Printing.

(define object->string
  (case-lambda
    ((object) (object->string object %program-write))
    ((object print)
     (%check-procedure 'object->string 2 print)
     (call-with-output-string (lambda (port) (print object port))))))

;; Guile gives a record's printer a port that carries the state of the printing. No port does here.
(define (get-print-state port)
  (%check 'get-print-state 1 port output-port? "an output port")
  #f)

(define (inherit-print-state old new)
  (%check-each 'inherit-print-state 1 (list old new) output-port? "an output port")
  new)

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
