;;; Guile's libraries for input and output.

(define-library (ice-9 format)
  (export format))

(define-library (ice-9 eval-string)
  (export eval-string)
  (begin
    (define* (eval-string text #:key (module (current-module)) file line column (lang 'scheme)
                        compile?)
      (%check 'eval-string 1 text string? "a string")
      (unless (eq? lang 'scheme)
        (%fail 'eval-string "Sonde does not have Guile's compiler, for the language" lang))
      (let ((port (open-input-string text)))
        (when file (set-port-filename! port file))
        (when line (set-port-line! port line))
        (when column (set-port-column! port column))
        (%evaluate-port port module)))))

(define-library (ice-9 ports)
  (export %make-void-port %port-property %set-port-property! *null-device* OPEN_BOTH OPEN_READ
          OPEN_WRITE SEEK_CUR SEEK_END SEEK_SET adjust-port-revealed! call-with-input-file
          call-with-input-string call-with-output-file call-with-output-string call-with-port
          char-ready? close-input-port close-output-port close-port current-error-port
          current-input-port current-output-port current-warning-port drain-input dup dup->fdes
          dup->inport dup->outport dup->port dup2 duplicate-port eof-object? fdes->inport
          fdes->outport fdopen file-port? file-position file-set-position fileno flush-all-ports
          force-output ftell input-port? isatty? open-file open-input-file open-io-file
          open-output-file output-port? peek-char port->fdes port-closed? port-column
          port-conversion-strategy port-encoding port-filename port-line port-mode port-revealed
          port? read-char redirect-port release-port-handle seek set-current-error-port
          set-current-input-port set-current-output-port set-port-column!
          set-port-conversion-strategy! set-port-encoding! set-port-filename! set-port-line!
          set-port-revealed! setvbuf the-eof-object truncate-file unread-char unread-string
          with-error-to-file with-error-to-port with-error-to-string with-input-from-file
          with-input-from-port with-input-from-string with-output-to-file with-output-to-port
          with-output-to-string fdes->ports move->fdes port-for-each primitive-move->fdes
          current-load-port inherit-print-state))

(define-library (ice-9 suspendable-ports)
  (export %ports:current-read-waiter %ports:current-write-waiter install-suspendable-ports!
          uninstall-suspendable-ports!)
  (begin
    (define (install-suspendable-ports!) (%set-suspendable! #t))
    (define (uninstall-suspendable-ports!) (%set-suspendable! #f))))

(define-library (ice-9 ports internal)
  (import (only (ice-9 textual-ports) put-char put-string))
  (export %port-encoding expand-port-read-buffer! port-auxiliary-write-buffer port-buffer-bytevector
          port-buffer-cur port-buffer-end port-buffer-has-eof? port-buffer-position
          port-clear-stream-start-for-bom-read port-clear-stream-start-for-bom-write
          port-decode-char port-encode-char port-encode-chars port-line-buffered? %ports:port-poll
          port-position-column port-position-line port-random-access? port-read port-read-buffer
          port-read-buffering (rename fileno port-read-wait-fd) port-write port-write-buffer
          (rename fileno port-write-wait-fd) put-char put-string set-port-buffer-cur!
          set-port-buffer-end! set-port-buffer-has-eof?! set-port-position-column!
          set-port-position-line! specialize-port-encoding!)
  (begin
    (define (%port-encoding port)
      (string->symbol (port-encoding port)))

    (define (port-random-access? port)
      (%check 'port-random-access? 1 port port? "a port")
      (->bool (false-if-exception (ftell port))))

    (define (port-line-buffered? port)
      (eq? (%port-buffering port) 'line))

    (define (port-read-buffering port)
      (if (eq? (%port-buffering port) 'none) 1 (or (%port-property port '%buffer-size) 1024)))

    ;; Guile's (rnrs io ports) tells a port's buffering by the size of this, which is no real buffer.
    (define (port-write-buffer port)
      (vector (make-bytevector (port-read-buffering port) 0)))

    (define (port-buffer-bytevector buffer)
      (vector-ref buffer 0))

    (define-syntax define-unsupported
      (syntax-rules ()
        ((_ name ...)
         (begin
           (define (name . arguments)
             (%fail 'name "Sonde's ports have no buffers that Scheme can reach"))
           ...))))

    (define-unsupported expand-port-read-buffer! port-auxiliary-write-buffer port-buffer-cur
      port-buffer-end port-buffer-has-eof? port-buffer-position port-clear-stream-start-for-bom-read
      port-clear-stream-start-for-bom-write port-decode-char port-encode-char port-encode-chars
      port-position-column port-position-line port-read port-read-buffer port-write
      set-port-buffer-cur! set-port-buffer-end! set-port-buffer-has-eof?! set-port-position-column!
      set-port-position-line! specialize-port-encoding!)))

(define-library (ice-9 binary-ports)
  (import (only (ice-9 textual-ports) get-string-n!))
  (export call-with-input-bytevector call-with-output-bytevector eof-object get-bytevector-all
          get-bytevector-n get-bytevector-n! get-bytevector-some get-bytevector-some! get-string-n!
          (rename read-u8 get-u8) (rename peek-u8 lookahead-u8) make-custom-binary-input-port
          make-custom-binary-input/output-port make-custom-binary-output-port
          open-bytevector-input-port open-bytevector-output-port put-bytevector put-u8
          unget-bytevector %make-transcoded-port)
  (begin
    (define put-bytevector %ports:put-bytevector)
    (define unget-bytevector %ports:unget-bytevector)

    (define (put-u8 port byte)
      (write-u8 byte port))

    (define (get-bytevector-n port count)
      (read-bytevector count port))

    (define (get-bytevector-all port)
      (let ((bytes (read-bytevector most-positive-fixnum port)))
        (when (bytevector? bytes)
          (read-u8 port))               ; Takes the end of the input too.
        bytes))

    (define (check-part who bytes start count)
      (%check who 2 bytes bytevector? "a bytevector")
      (let ((size (bytevector-length bytes)))
        (%in-range who 4 count 0 (- size (%in-range who 3 start 0 size)))))

    (define (get-bytevector-n! port bytes start count)
      (check-part 'get-bytevector-n! bytes start count)
      (read-bytevector! bytes port start (+ start count)))

    (define (get-some port most)
      (if (eof-object? (peek-u8 port)) (read-u8 port) (%take-buffered port most)))

    (define (get-bytevector-some port)
      (get-some port most-positive-fixnum))

    (define (get-bytevector-some! port bytes start count)
      (check-part 'get-bytevector-some! bytes start count)
      (let ((some (if (= count 0) (bytevector) (get-some port count))))
        (cond ((eof-object? some) some)
              (else (bytevector-copy! bytes start some)
                    (bytevector-length some)))))

    (define (refuse-transcoder who position optionals)
      (%let-optionals who position optionals ((transcoder #f))
        (%check who position transcoder not "#f (transcoded-port takes a transcoder)")))

    (define (open-bytevector-input-port bytes . optionals)
      (refuse-transcoder 'open-bytevector-input-port 2 optionals)
      (open-input-bytevector bytes))

    (define (open-bytevector-output-port . optionals)
      (refuse-transcoder 'open-bytevector-output-port 1 optionals)
      (let* ((port (open-output-bytevector))
             (source port))
        (values port
                (lambda ()
                  (let ((bytes (get-output-bytevector source)))
                    (if (port-closed? port)
                        (set! source (open-output-bytevector))
                        (truncate-file port 0))
                    bytes)))))

    (define (call-with-input-bytevector bytes procedure)
      (procedure (open-input-bytevector bytes)))

    (define (call-with-output-bytevector procedure)
      (let ((port (open-output-bytevector)))
        (call-with-port port procedure)
        (get-output-bytevector port)))

    (define (make-custom-binary-input-port name read! get-position set-position! close)
      (%custom-binary-port 'make-custom-binary-input-port name (list read!)
                           read! #f get-position set-position! close))

    (define (make-custom-binary-output-port name write! get-position set-position! close)
      (%custom-binary-port 'make-custom-binary-output-port name (list write!)
                           #f write! get-position set-position! close))

    (define (make-custom-binary-input/output-port name read! write! get-position set-position!
                                                  close)
      (%custom-binary-port 'make-custom-binary-input/output-port name (list read! write!)
                           read! write! get-position set-position! close))

    ;; For Guile's `transcoded-port`, which then sets the encoding.
    (define (%make-transcoded-port port)
      (define (read! bytes start count)
        (let ((taken (get-bytevector-some! port bytes start count)))
          (if (eof-object? taken) 0 taken)))
      (define (write! bytes start count)
        (put-bytevector port bytes start count)
        (force-output port)
        count)
      (%check 'transcoded-port 1 port port? "a port")
      (%custom-port "transcoded" #t (and (input-port? port) read!) (and (output-port? port) write!)
                    #f #f (lambda () (close-port port)) #f))))

;; Guile has this from 3.0.10 on.
(define-library (ice-9 soft-ports)
  (export (rename make-keyword-soft-port make-soft-port)
          (rename make-soft-port deprecated-make-soft-port))
  (begin
    (define* (make-keyword-soft-port #:key (id "soft-port") read-string write-string input-waiting?
                                     close)
      (%check 'make-soft-port 0 (or read-string write-string) procedure?
              "a procedure as #:read-string or #:write-string")
      (%soft-port id read-string write-string #f #f close input-waiting?))))

;; Each character here is one byte.
(define-library (ice-9 rw)
  (import (only (ice-9 binary-ports) get-bytevector-some!))
  (export read-string!/partial write-string/partial)
  (begin
    (define* (read-string!/partial text #:optional (port (current-input-port)) #:rest span)
      (%let-substring 'read-string!/partial (1 text) (3 span start end)
        (let* ((bytes (make-bytevector (- end start)))
               (count (get-bytevector-some! port bytes 0 (- end start))))
          (and (not (eof-object? count))
               (do ((index 0 (+ index 1)))
                   ((= index count) count)
                 (string-set! text (+ start index)
                              (integer->char (bytevector-u8-ref bytes index))))))))

    (define* (write-string/partial text #:optional (port (current-output-port)) #:rest span)
      (%let-substring 'write-string/partial (1 text) (3 span start end)
        (write-bytevector (apply bytevector (map char->integer (string->list text start end))) port)
        (force-output port)
        (- end start)))))

(define-library (ice-9 rdelim)
  (export read-line read-line! read-delimited read-delimited! read-string read-string! write-line
          %read-delimited! %read-line)
  (begin
    (define (check-handling who handling)
      (unless (memq handling '(trim concat peek split))
        (%wrong-type who 0 handling "trim, concat, peek or split")))

    ;; `handling` says what becomes of the delimiter.
    (define (read-up-to who delimiters port handling)
      (%check who 0 port input-port? "an input port")
      (check-handling who handling)
      (let* ((text (%read-before delimiters most-positive-fixnum port))
             (ending (if (or (eof-object? text) (eq? handling 'peek)) text (read-char port))))
        (cond ((eq? handling 'split) (cons text ending))
              ((and (eq? handling 'concat) (char? ending)) (string-append text (string ending)))
              (else text))))

    (define (read-delimited delimiters . optionals)
      (%check 'read-delimited 1 delimiters string? "a string")
      (%let-optionals 'read-delimited 2 optionals ((port (current-input-port)) (handling 'trim))
        (read-up-to 'read-delimited delimiters port handling)))

    (define read-line
      (case-lambda
        (() (%rdelim:read-line))
        ((port) (%rdelim:read-line port))
        ((port handling)
         (if (eq? handling 'trim)
             (%rdelim:read-line port)
             (read-up-to 'read-line "\n" port handling)))))

    (define (%read-line . optionals)
      (%let-optionals '%read-line 1 optionals ((port (current-input-port)))
        (read-line port 'split)))

    ;; Gives a pair: what ended the text, or #f if it filled the span; and the text's length.
    (define (%read-delimited! delimiters buffer takes-delimiter? . optionals)
      (let ((port (if (pair? optionals) (car optionals) (current-input-port)))
            (span (if (pair? optionals) (cdr optionals) '())))
        (%let-substring 'read-delimited! (2 buffer) (5 span start end)
          (let ((text (%read-before delimiters (- end start) port)))
            (cond ((eof-object? text) (cons text 0))
                  (else
                   (string-copy! buffer start text)
                   (cons (and (< (string-length text) (- end start))
                              (if takes-delimiter? (read-char port) (peek-char port)))
                         (string-length text))))))))

    (define (read-delimited! delimiters buffer . optionals)
      (%check 'read-delimited! 2 buffer string? "a string")
      (%let-optionals 'read-delimited! 3 optionals
          ((port (current-input-port)) (handling 'trim) (start 0) (end (string-length buffer)))
        (check-handling 'read-delimited! handling)
        (let* ((outcome (%read-delimited! delimiters buffer (not (eq? handling 'peek)) port
                                          start end))
               (ending (car outcome))
               (count (if (or (char? ending) (> (cdr outcome) 0)) (cdr outcome) ending)))
          (cond ((eq? handling 'split) (cons count ending))
                ((and (eq? handling 'concat) (char? ending))
                 (string-set! buffer (+ start count) ending)
                 (+ count 1))
                (else count)))))

    (define (read-line! buffer . optionals)
      (%let-optionals 'read-line! 2 optionals ((port (current-input-port)))
        (let ((outcome (read-delimited! "\n" buffer port 'split)))
          (and (cdr outcome) (car outcome)))))

    (define (read-string . optionals)
      (%let-optionals 'read-string 1 optionals ((port (current-input-port)) (count #f))
        (%check 'read-string 1 port input-port? "an input port")
        (let ((text (if count (%read-string count port) (%read-all 'read-string port))))
          (if (eof-object? text) "" text))))

    (define (read-string! buffer . optionals)
      (cdr (apply %read-delimited! "" buffer #t optionals)))

    (define (write-line object . optionals)
      (%let-optionals 'write-line 2 optionals ((port (current-output-port)))
        (%check 'write-line 2 port output-port? "an output port")
        (display object port)
        (newline port)))))

(define-library (ice-9 textual-ports)
  (export get-char lookahead-char get-line get-string-n get-string-n! get-string-all unget-char
          unget-string put-char put-string make-custom-textual-input-port
          make-custom-textual-output-port make-custom-textual-input/output-port)
  (begin
    (define (make-custom-textual-input-port name read! get-position set-position! close)
      (%custom-textual-port 'make-custom-textual-input-port name (list read!)
                            read! #f get-position set-position! close))

    (define (make-custom-textual-output-port name write! get-position set-position! close)
      (%custom-textual-port 'make-custom-textual-output-port name (list write!)
                            #f write! get-position set-position! close))

    (define (make-custom-textual-input/output-port name read! write! get-position set-position!
                                                   close)
      (%custom-textual-port 'make-custom-textual-input/output-port name (list read! write!)
                            read! write! get-position set-position! close))

    (define get-char (%renamed 'get-char read-char))
    (define lookahead-char (%renamed 'lookahead-char peek-char))
    (define get-line (%renamed 'get-line %rdelim:read-line))

    (define-syntax check-input
      (syntax-rules ()
        ((_ who port) (%check who 1 port input-port? "an input port"))))

    (define (get-string-all port)
      (%read-all 'get-string-all port))

    (define (get-string-n port count)
      (check-input 'get-string-n port)
      (%check-count 'get-string-n 2 count)
      (read-string count port))

    (define (get-string-n! port string start count)
      (check-input 'get-string-n! port)
      (part-of 'get-string-n! string (list start count))
      (let ((text (read-string count port)))
        (cond ((eof-object? text) text)
              (else (string-copy! string start text)
                    (string-length text)))))

    ;; The string is the second argument of `who`; a start and a count may follow it.
    (define (part-of who string optionals)
      (%check who 2 string string? "a string")
      (if (null? optionals)
          string
          (%let-optionals who 3 optionals ((start 0) (count #f))
            (let* ((length (string-length string))
                   (room (- length (%in-range who 3 start 0 length))))
              (substring string start (+ start (%in-range who 4 (or count room) 0 room)))))))

    (define (unget-char port char)
      (check-input 'unget-char port)
      (%check 'unget-char 2 char char? "a character")
      (unread-char char port))

    (define (unget-string port string . optionals)
      (check-input 'unget-string port)
      (unread-string (part-of 'unget-string string optionals) port))

    (define (put-char port char)
      (%check 'put-char 1 port output-port? "an output port")
      (%check 'put-char 2 char char? "a character")
      (write-char char port))

    (define (put-string port string . optionals)
      (%check 'put-string 1 port output-port? "an output port")
      (write-string (part-of 'put-string string optionals) port))))
