#!/usr/bin/guile -s
!#
(define (show . values) (write values) (newline))
(define (from text) (catch 'read-error (lambda () (call-with-input-string text read)) (const 'bad)))

#!comment, with no blank !#
(show "\x41;" '(|a b|) "one\
   two" #: spaced #:#{a b}#)
(show (map from '("a|b" "\"\\x41;\"" "#!r6rs \"\\x41;\"" "#!fold-case A" "#!open")))

;; Written forms.
(define odd-names '("a b" "" "1" "1+" "+" "-1" "#a" "a#" "." "'a" "a'b" "a\nb" "a}#b" "a;b" "λ" ":a"))
(show (map string->symbol odd-names) #vu8(1))
(display (list (string->symbol "a b") "a b" #\a))
(show "\x00\x01\a\b\t\n\v\f\r\x1b\x7f\x80\xa0\u2028\U0e0001 λ\"\\")
(show (map integer->char '(0 1 7 11 12 27 32 127 128 160 #x300 955)))
(show (format #f "~s" #vu8(2)) (object->string (string->symbol "a b")))
(show (and-map (lambda (name)
                 (let ((symbol (string->symbol name)))
                   (eq? symbol (from (call-with-output-string (lambda (port) (write symbol port)))))))
               odd-names))

;; This is compiled, and hot, before #nil is first read.
(define (tests object) (list (if object 1 2) (not object) (null? object) (boolean? object)))
(do ((i 0 (+ i 1))) ((= i 5000)) (tests i))
(show (map tests (list #nil #f '() 0)))
(show #nil (cons 1 #nil) (nil? #nil) (eq? #nil #f) (equal? #nil '()) (or #nil 1) (if #nil 1 2))
(show (let count ((items (cons* 1 2 #nil)) (n 0)) (if (null? items) n (count (cdr items) (+ n 1)))))

;; Read options.
(read-set! keywords 'prefix)
(show :before (from ":read") (read-options))
(read-set! keywords 'postfix)
(show after: (symbol? ':plain))
(read-set! keywords #f)
(read-enable 'r7rs-symbols 'r6rs-hex-escapes 'hungry-eol-escapes)
(show (symbol->string '|a b|) "\x41;" "one\
   two")
(read-disable 'r7rs-symbols 'r6rs-hex-escapes 'hungry-eol-escapes)
(read-enable 'case-insensitive)
(SHOW 'Loud)
(read-disable 'case-insensitive)

(read-hash-extend #\~ (lambda (char port) (list 'quote (list char (read port)))))
(show #~(a #~b) (from "(1 #~x 2)") (procedure? (read-hash-procedure #\~)))
(with-fluids ((%read-hash-procedures '()))
  (show (from "#~x")))
(read-hash-extend #\~ #f)
(show (from "#~x"))

;; Other options.
(print-enable 'r7rs-symbols)
(show (string->symbol "a b"))
(print-disable 'r7rs-symbols)
(debug-enable 'backtrace)
(debug-set! depth 5)
(show (cadr (memq 'depth (debug-options))) (assq-ref (current-source-location) 'column))
(set-program-arguments '("other" "arguments"))
(gc)
(show (command-line) (program-arguments))
(display-error #f (current-output-port) "who" "~a and ~s" '("this" "that") #f)

;; Meanings.
(show (cond-expand (guile-3 'guile) (else 'other)) (cond-expand (srfi-41 'loaded) (else 'not)))
(show (force (make-promise (lambda () 1))) (list-set! (list 1) 0 'new) (string-upcase "straße"))
(show (eq?) (eq? 'a 'a 'a) (eqv? 1 1 2) (equal? "a" "a" "a"))
(show (floor-quotient 7/2 2) (floor-remainder -5.5 2) (truncate-remainder -7/2 2) (floor-quotient -7 2))
(show (effective-version) (major-version) (minor-version) (string-prefix? "3.0." (version)))
(show (catch 'quit (lambda () (exit 3)) list) (catch #t quit list))
(dynamic-wind noop
              (lambda () (catch #t (lambda () (exit 0)) throw))
              (lambda () (show 'unwound)))
(show 'not-reached)
