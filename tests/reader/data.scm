;; Every kind of datum, as `read` gives it.
(define (parse text)
  (let ((port (open-input-string text)))
    (let loop ((data '()))
      (let ((datum (read port)))
        (if (eof-object? datum) (reverse data) (loop (cons datum data)))))))
(define (show x) (write-shared x) (newline))
(define (codes text) (map char->integer (string->list text)))

(show (parse "#t #true #f #false #T")) ;=> (#t #t #f #f #t)
(show (parse "1 -2.5 1/2 #xff #e1.5 .5 +inf.0")) ;=> (1 -2.5 1/2 255 3/2 0.5 +inf.0)
(show (map symbol? (parse "+ - ... 1+ -> .a a.b a'b λ"))) ;=> (#t #t #t #t #t #t #t #t #t)
(show (map symbol->string (parse "|a b| |\\x41;\\|| ||"))) ;=> ("a b" "A|" "")
(show (map char->integer (parse "#\\a #\\space #\\x41 #\\x #\\( #\\λ"))) ;=> (97 32 65 120 40 955)
(show (codes (car (parse "\"\\a\\b\\t\\n\\r\\\"\\\\\\x3bb;\"")))) ;=> (7 8 9 10 13 34 92 955)
(show (parse "\"one \\  \r\n   two\"")) ;=> ("one two")
(show (parse "(a . b) (a . (b c)) [a (b)] ()")) ;=> ((a . b) (a b c) (a (b)) ())
(show (parse "#(1 #(2)) #u8(0 #xff) #:key")) ;=> (#(1 #(2)) #u8(0 255) #:key)
(show (map car (parse "'a `a ,a ,@a"))) ;=> (quote quasiquote unquote unquote-splicing)

;; Comments and blanks.
(show (parse "a ; b\nc #| d #| e |# f |# g\f\th")) ;=> (a c g h)
(show (parse "(a #;b #;#;c d e . #;f g #;h) #;i")) ;=> ((a e . g))

;; Folding lasts from one read to the next.
(show (parse "A #!fold-case Straße |B| #\\A #\\SPACE #!no-fold-case C"))
;=> (A strasse B #\A #\space C)

;; Labels.
(show (parse "#1=(a . #1#)")) ;=> (#0=(a . #0#))
(show (parse "(#1=(a) #1# #2=#(#2# #1#))")) ;=> ((#0=(a) #0# #1=#(#1# #0#)))
(show (parse "#1=(#2=#1# #2#)")) ;=> (#0=(#0# #0#))

;; The same in source text.
(show '(#1=(a) #1# . #2=(b . #2#))) ;=> (#0=(a) #0# . #1=(b . #1#))
(show (list #3=(+ 1 2) #3#)) ;=> (3 3)
(show (+ . (1 . [2]))) ;=> 3

;; `read` takes no more than the datum.
(show (let ((port (open-input-string "(a)b c")))
        (list (read port) (read-char port) (read port) (eof-object? (read port)))))
;=> ((a) #\b c #t)

(show (guard (e ((read-error? e) (error-object-message e))) (parse "a\n (b")))
;=> "string:2:2: this ( is never closed"

;; The reader takes a byte order mark for a blank, so `write` escapes it.
(show (parse "|a\\xfeff;b|")) ;=> (|a\xfeff;b|)

;; As in Guile, names of characters are in either case, codes may be octal, and (. a) is a.
(write (list #\Space #\NEWLINE #\A #\101 #\7 '(. a) '(1 . (. (2)))
             (read (open-input-string "(. b)"))))
(newline) ;=> (#\space #\newline #\A #\A #\7 a (1 2) b)
