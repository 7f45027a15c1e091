;; simple-format and (ice-9 format).
(define (show object) (write object) (newline))
(define (key-of thunk) (catch #t thunk (lambda (key . arguments) key)))
(import (ice-9 format))
(define-syntax shown
  (syntax-rules ()
    ((_ template argument ...) (show (apply format #f template (list argument ...))))))

(show (simple-format #f "~a ~S~%~~ ~" "a" "b")) ;=> "a \"b\"\n~ ~"
(show (map (lambda (arguments) (key-of (lambda () (apply simple-format #f arguments))))
           '(("~a") ("a" 1) ("~d" 1))))
;=> (misc-error misc-error misc-error)
(show (with-output-to-string (lambda () (format #t "~a" 1)
                               (format (current-output-port) "~s" "2"))))
;=> "1\"2\""

(shown "~a ~s ~A" "x" "x" '("y" #\z)) ;=> "x \"x\" (y z)"
(shown "~5a|~5@a|~5s|~2a|~5,,,'*a|~5,4a|~,,2a|" 'ab 'ab "ab" 'long 'ab 'abcd 'ab)
;=> "ab   |   ab|\"ab\" |long|ab***|abcd    |ab  |"
(shown "~d ~5d ~5,'0d ~@d ~:d ~,,'.,2:d ~d" 1 -12 7 3 -1234567 12345 (expt 10 20))
;=> "1   -12 00007 +3 -1,234,567 1.23.45 100000000000000000000"
(shown "~x ~o ~8,'0b ~3r ~36,4r" 255 8 5 11 35) ;=> "ff 10 00000101 102    z"
(shown "~f ~f ~f ~f ~f ~f" 1 1.5 1/3 1e21 1e-7 -0.0)
;=> "1.0 1.5 0.3333333333333333 1000000000000000000000.0 0.0000001 -0.0"
(shown "~,2f ~,2f ~,2f ~,0f ~,1f ~,2f ~,3f" 3.14159 2.675 0.999 2.5 1/4 -0.001 100)
;=> "3.14 2.68 1.00 3. 0.3 -0.00 100.000"
(shown "~8,2f|~8,2@f|~8,2,,,'0f|~3,2f|~4,2,,'#f|~,2,2f" 3.14159 3.14159 1.5 0.5 123.456 0.1234)
;=> "    3.14|   +3.14|00001.50|.50|####|12.34"
(shown "~5f|~5f|~2f|~6f" 3.14159 1.5 123.456 -0.123456) ;=> "3.142|  1.5|123.456|-0.123"
(shown "~,2f ~,2f ~f" +inf.0 -inf.0 +nan.0) ;=> "+inf.0 -inf.0 +nan.0"
(shown "~e ~e ~,2e ~,2e ~10,3e ~,2,2e ~e" 1234.5 0.001 12345.678 9.876 -1.5 100 0.0)
;=> "1.2345E+3 1.0E-3 1.23E+4 9.88E+0  -1.500E+0 1.00E+02 0.0E+0"
(shown "~$ ~$ ~3$ ~,3$ ~,,8$ ~,,8:@$" 1 2.675 1/3 1.5 -1.5 1.5)
;=> "1.00 2.68 0.333 001.50    -1.50 +   1.50"
(shown "~c~@c ~d cat~:p, ~d pon~:@p, ~d pon~:@p" #\a #\b 2 1 3) ;=> "a#\\b 2 cats, 1 pony, 3 ponies"
(shown "a~%b~2%c~&~&d~_~2~~/") ;=> "a\nb\n\nc\nd ~~\t"
(shown "a~
          b~@
          c")
;=> "ab\nc"
(shown "ab~6tc~4td~3@te~10,4tf") ;=> "ab    cd   e  f"
(shown "~va|~vd|~#d" 4 'a 3 7 1) ;=> "a   |  7|1"
(shown "~a ~*~a ~:*~a ~0@*~a" 1 2 3) ;=> "1 3 3 1"
(shown "~? ~@? ~a" "<~a ~a>" '(1 2) "[~a]" 3 4) ;=> "<1 2> [3] 4"
(shown "~(~a~) ~:(~a~) ~@(~a~) ~:@(~a~)" "Ab CD" "ab cD" "ab CD" "ab cd")
;=> "ab cd Ab Cd Ab cd AB CD"
(shown "~[a~;b~;c~] ~[a~;b~] ~[a~:;z~] ~1[a~;b~] ~:[no~;yes~] ~:[no~;yes~]" 1 5 5 #f 0)
;=> "b  z b no yes"
(shown "~@[<~a>~]~@[<~a>~]~a" #f 1 2) ;=> "<1>2"
(shown "~{~a~^, ~}|~{~a=~a ~}|~{~a~}|~2{~a~}" '(1 2 3) '(a 1 b 2) '() '(1 2 3))
;=> "1, 2, 3|a=1 b=2 ||12"
(shown "~:{~a-~a ~}~{(~{~a~})~}~@{~a~^+~}" '((a 1) (b 2)) '((1 2) (3)) 4 5) ;=> "a-1 b-2 (12)(3)4+5"
(shown "~a~^ and ~a" 1) ;=> "1"
(shown "~a" 1 'unused) ;=> "1"

;; A ratio may be too large for a flonum, and a parameter for any text.
(show (string-take-right (format #f "~f" (/ (expt 10 400) 3)) 5)) ;=> "333.3"
(shown "a~v^b" (expt 10 30)) ;=> "ab"
(show (map (lambda (template)
             (catch #t
               (lambda () (format #f template (expt 10 30) 1.5))
               (lambda (key who . more) who)))
           '("~va" "~v%" "~vt" "~,vf" "~,,vf" "~,,,ve" "~v$")))
;=> ("format" "format" "format" "format" "format" "format" "format")
