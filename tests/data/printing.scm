;;; What write and display give for each kind of value.
(define (show value) (write value) (newline))

(show '(1 -2 3.5 1/2 #t #f () (a . b) #(1 #()) #u8(1) #:key (quote x)))
;=> (1 -2 3.5 1/2 #t #f () (a . b) #(1 #()) #u8(1) #:key (quote x))
(show '(#\a #\space #\newline #\tab #\return #\delete #\λ #\())
;=> (#\a #\space #\newline #\tab #\return #\delete #\λ #\()
(show '(#\null #\alarm #\escape #\x1 #\xa0 #\x301)) ;=> (#\null #\alarm #\escape #\x1 #\xa0 #\x301)
(show "a\"b\\c\nd\te\r λ") ;=> "a\"b\\c\nd\te\r λ"
(show "\x1b;[0m\x0;\x9b;\x202e;") ;=> "\x1b;[0m\x0;\x9b;\x202e;"
(show '(|a\x200b;b| |a\xad;b|)) ;=> (|a\x200b;b| |a\xad;b|)
(show (string-length (object->string "a\x200d;b"))) ;=> 5
(show (map string->symbol '("" "a b" "." "1" "+i" "-1.5" "#a")))
;=> (|| |a b| |.| |1| |+i| |-1.5| |#a|)
(show (map string->symbol '("a|b" "a\nb" "a;" "(" "a\\"))) ;=> (|a\|b| |a\nb| |a;| |(| |a\\|)
(show '(+ - ... 1+ ->x a.b Abc λ)) ;=> (+ - ... 1+ ->x a.b Abc λ)
(display '("a b" #\c |d e| #("f"))) ;=> (a b c d e #(f))
(newline)

(define-record-type point (make-point x y) point? (x point-x) (y point-y set-point-y!))
(show (list (make-point 1 "a") point)) ;=> (#<point x: 1 y: "a"> #<record-type point>)
(show (list car map show)) ;=> (#<procedure car> #<procedure map> #<procedure show>)
(show (lambda () 1)) ;=> #<procedure lambda@<*>printing.scm:<*>:7>
(show (list (if #f #f) (eof-object))) ;=> (#<unspecified> #<eof>)
(show (guard (e (#t e)) (error "bad:" 1 "two"))) ;=> #<error "bad:" (1 "two")>
(show (current-output-port)) ;=> #<output-port standard output>
(show (let ((p (open-input-bytevector #u8()))) (close-port p) p))
;=> #<closed binary input-port bytevector>

(define ring (list 1 2 3))
(set-cdr! (cddr ring) (cdr ring))
(show ring) ;=> (1 . #0=(2 3 . #0#))
(display (list ring "x" ring)) ;=> ((1 . #0=(2 3 . #0#)) x (1 . #0#))
(newline)
(show (let ((v (vector 1 2))) (vector-set! v 1 v) v)) ;=> #0=#(1 #0#)
(show (let ((l (list 1))) (set-car! l l) l)) ;=> #0=(#0#)
(show (let ((p (make-point 1 2))) (set-point-y! p p) p)) ;=> #0=#<point x: 1 y: #0#>
(define shared (let ((l (list 1)) (s (string #\a))) (list l s l s)))
(show shared) ;=> ((1) "a" (1) "a")
(write-shared shared) ;=> (#0=(1) #1="a" #0# #1#)
(newline)
(write-simple shared) ;=> ((1) "a" (1) "a")
(newline)
