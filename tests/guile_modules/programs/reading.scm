(use-modules (ice-9 rdelim) (system syntax))

(define (show . values) (write values) (newline))
(define (read-all text)
  (let ((port (open-input-string text)))
    (let next ((datum (read port)))
      (if (eof-object? datum) '() (cons datum (next (read port)))))))

;; Source properties.
(define port (open-input-string "\n (a \"b\"\n   (c) #(d) 'e 7)"))
(set-port-filename! port "data.scm")
(define datum (read port))
(show (source-properties datum) (map source-properties datum))
(set-source-property! datum 'line 9)
(show (source-property datum 'line))
(read-disable 'positions)
(show (source-properties (car (read-all "(a)"))))
(read-enable 'positions)

;; Syntax objects.
(seek port 0 SEEK_SET)
(set-port-line! port 0)
(define form (read-syntax port))
(show (syntax? form) (syntax->datum form) (syntax-source form) (eof-object? (read-syntax port))
      (syntax-case form () ((a b c . rest) (map syntax-source (list #'a #'c))))
      (eval (call-with-input-string "(let ((x 2)) (* x x))" read-syntax) (current-module)))

;; Options and directives.
(define options (read-options))
(read-options '(curly-infix case-insensitive))
(define (show-and-restore data) (read-options options) (show data (read-options)))
(show-and-restore (read-all "{A + B} [C] #!no-fold-case D"))
(show (read-all "{a} #!curly-infix {a} [b] #!curly-infix-and-bracket-lists [b]")
      (read-all "\"\\x41;\" #!r6rs \"\\x41;\" \"\\x42;\""))

;; The file that is being loaded.
(show (basename (port-filename (current-load-port))))
(define rest-of-line (read-line (current-load-port))) this is ) no code
(show rest-of-line)
(define (read-doubled port)
  (let ((form (read port)))
    (if (eof-object? form) form `(begin ,form ,form))))
(load "garden/greeting.scm" read-doubled)
(with-fluids ((current-reader read-doubled))
  (primitive-load "garden/greeting.scm")
  (load "garden/greeting.scm"))
(fluid-set! current-reader read-doubled)
(show 'twice)
(fluid-set! current-reader #f)
(show 'once)

#!curly-infix
(define (factorial n) (if {n <= 1} 1 {n * factorial{n - 1}}))
(show (factorial 5)
      '({} {a b} {a + b + c} {a + b * c} {a + . b} {f(x y)(z) + g[1] + h{} + 'i(j)} {. k} (l(m))
        {#(n(o)) + {p(. q) - r{s t}}}))
