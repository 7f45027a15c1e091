;;; Guile's libraries for input and output.

(define-library (ice-9 format)
  (export format))

(define-library (ice-9 eval-string)
  (export eval-string))

(define-library (ice-9 binary-ports)
  (import (only (rnrs io ports) eof-object get-u8 lookahead-u8 get-bytevector-n get-bytevector-all
                put-u8 put-bytevector open-bytevector-input-port)))

(define-library (ice-9 rdelim)
  (export read-line read-delimited read-string write-line)
  (begin
    ;; `handling` says what becomes of the delimiter.
    (define (read-up-to who delimiters port handling)
      (%check who 0 port input-port? "an input port")
      (unless (memq handling '(trim concat peek split))
        (%wrong-type who 0 handling "trim, concat, peek or split"))
      (let gather ((chars '()))
        (let ((char (read-char port)))
          (cond ((eof-object? char)
                 (let ((text (if (null? chars) char (reverse-list->string chars))))
                   (if (eq? handling 'split) (cons text char) text)))
                ((not (memv char delimiters))
                 (gather (cons char chars)))
                (else
                 (when (eq? handling 'peek)
                   (unread-char char port))
                 (let ((text (reverse-list->string
                              (if (eq? handling 'concat) (cons char chars) chars))))
                   (if (eq? handling 'split) (cons text char) text)))))))

    (define (read-delimited delimiters . optionals)
      (%check 'read-delimited 1 delimiters string? "a string")
      (%let-optionals 'read-delimited 2 optionals ((port (current-input-port)) (handling 'trim))
        (read-up-to 'read-delimited (string->list delimiters) port handling)))

    (define read-line
      (case-lambda
        (() (%rdelim:read-line))
        ((port) (%rdelim:read-line port))
        ((port handling)
         (if (eq? handling 'trim)
             (%rdelim:read-line port)
             (read-up-to 'read-line '(#\newline) port handling)))))

    (define (read-string . optionals)
      (%let-optionals 'read-string 1 optionals ((port (current-input-port)) (count #f))
        (%check 'read-string 1 port input-port? "an input port")
        (let ((text (if count (%read-string count port) (%read-all 'read-string port))))
          (if (eof-object? text) "" text))))

    (define (write-line object . optionals)
      (%let-optionals 'write-line 2 optionals ((port (current-output-port)))
        (%check 'write-line 2 port output-port? "an output port")
        (display object port)
        (newline port)))))

(define-library (ice-9 textual-ports)
  (export get-char lookahead-char get-line get-string-n get-string-n! get-string-all unget-char
          unget-string put-char put-string)
  (begin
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
