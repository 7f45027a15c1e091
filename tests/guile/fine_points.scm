;; Small results that scripts rely on. Guile 3.0.8 prints the same.
(use-modules (srfi srfi-9) (ice-9 exceptions) (ice-9 format) (ice-9 rdelim) (ice-9 textual-ports))
(define (show . values) (write values) (newline))

(define-record-type point (make-point x y) point? (x point-x) (y point-y))
(define (arities . procedures) (apply show (map procedure-minimum-arity procedures)))
(arities (lambda* (a #:optional b c) a) (lambda* (a #:key b) a) (lambda* (#:optional a . b) a)
         (lambda* (a . b) a) make-point)
;=> ((1 2 #f) (1 0 #f) (0 1 #t) (1 0 #t) (2 0 #f))
(define by-count (case-lambda* ((a b c) 0) ((a #:optional b) 1) ((a #:optional b c) 2)))
(arities by-count (case-lambda ((a) 1) ((a . b) 2))) ;=> ((1 2 #f) (1 0 #t))
(show (thunk? make-point) (thunk? by-count) (thunk? (lambda* (#:key a) a))) ;=> (#f #f #t)

(define fluid (make-fluid))
(define parameter (make-parameter 1))
(define its-fluid (parameter-fluid parameter))
(gc)
(show (eq? its-fluid (parameter-fluid parameter))
      (eq? fluid (parameter-fluid (fluid->parameter fluid))))
;=> (#t #t)

(show (make-list 2)) ;=> ((() ()))

;; Only a line feed ends a line.
(define port (open-input-string "a\rb\r\nc\rd\ne\r"))
(let* ((first (read-line port)) (second (get-line port)) (third (read-line port 'trim)))
  (show first second third)) ;=> ("a\rb\r" "c\rd" "e\r")
(let* ((first (close-port port)) (second (close-port port)))
  (show first second)) ;=> (#t #f)

;; A thrown exception that is added to keeps its key and arguments.
(define (annotated thunk)
  (with-exception-handler
   (lambda (exception)
     (raise-exception (make-exception (make-exception-with-origin 'here) exception)))
   thunk))
(show (catch 'mine (lambda () (annotated (lambda () (throw 'mine 1 2)))) list)) ;=> ((mine 1 2))
(show (with-exception-handler (lambda (e) (list (exception-kind e) (exception-origin e)))
        (lambda () (annotated (lambda () (vector-ref (vector) 0))))
        #:unwind? #t))
;=> ((out-of-range here))

(show (format #f "~8e ~6e ~3e ~9e ~7e" 3.14159265 3.14159265 3.14159265 -31415.9265 1.5))
;=> ("3.142E+0 3.1E+0 3.14159265E+0 -3.142E+4  1.5E+0")
(show (format #f "~5e ~7,,,,'*e ~9,,,3e" 3.14159265 3.14159265 3.14159265))
;=> ("3.E+0 3.14E+0 314.16E-2")
(show (format #f "~:c~:c~:c~:c ~65c~c" #\newline #\a #\space #\delete #\b)) ;=> ("^Ja #\\177 Ab")
(show (format #f "~:s ~:a ~:s ~:a" *unspecified* the-eof-object "a" '(1)))
;=> ("\"#<unspecified>\" \"#<eof>\" \"a\" (1)")
