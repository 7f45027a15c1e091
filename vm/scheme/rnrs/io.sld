;;; The ports of R6RS, as far as they need no transcoders, positions or conditions.

(define-library (rnrs io simple)
  (gives-way)
  (export call-with-input-file call-with-output-file close-input-port close-output-port
          current-error-port current-input-port current-output-port display eof-object eof-object?
          input-port? newline open-input-file open-output-file output-port? peek-char read read-char
          with-input-from-file with-output-to-file write write-char))

(define-library (rnrs io ports)
  (gives-way)
  (import (ice-9 textual-ports) (ice-9 binary-ports))
  (export binary-port? (rename call-with-output-bytevector call-with-bytevector-output-port)
          call-with-port (rename call-with-output-string call-with-string-output-port) close-port
          current-error-port current-input-port current-output-port eof-object eof-object?
          flush-output-port get-bytevector-all get-bytevector-n get-bytevector-n!
          get-bytevector-some get-char (rename read get-datum) get-line get-string-all get-string-n
          get-string-n! get-u8 input-port? lookahead-char lookahead-u8
          make-custom-binary-input-port make-custom-binary-input/output-port
          make-custom-binary-output-port open-bytevector-input-port open-bytevector-output-port
          (rename open-input-string open-string-input-port) output-port? port-eof? port?
          put-bytevector put-char put-datum put-string put-u8 textual-port?)
  (begin
    (define (port-eof? port)
      (eof-object? (if (textual-port? port) (peek-char port) (peek-u8 port))))

    (define (put-datum port datum)
      (write datum port))))
