;;; Characters, strings, symbols and keywords.
(define (show value) (write value) (newline))

(show (list (char->integer #\λ) (integer->char 955) (char? #\a) (char? "a"))) ;=> (955 #\λ #t #f)
(show (list (char<? #\a #\b #\c) (char<? #\a #\c #\b) (char>=? #\b #\b #\a) (char=? #\a #\A)))
;=> (#t #f #t #f)
(show (list (char-ci=? #\a #\A) (char-ci<? #\a #\B) (char-ci=? #\ς #\Σ))) ;=> (#t #t #t)
(show (list (char-upcase #\λ) (char-downcase #\Λ) (char-upcase #\ß) (char-upcase #\1)))
;=> (#\Λ #\λ #\ß #\1)
(show (map char-foldcase '(#\A #\ς #\ẞ #\ß #\İ))) ;=> (#\a #\σ #\ß #\ß #\İ)
(show (map (lambda (is?) (is? #\λ)) (list char-alphabetic? char-lower-case? char-upper-case?)))
;=> (#t #t #f)
(show (map char-whitespace? '(#\space #\tab #\x3000 #\a))) ;=> (#t #t #t #f)
(show (list (char-numeric? #\٤) (digit-value #\٤) (digit-value #\7) (digit-value #\a)))
;=> (#t 4 7 #f)

(show (list (string) (string #\a #\λ) (make-string 2 #\x) (string-length "aλ😀")))
;=> ("" "aλ" "xx" 3)
(show (let ((s (make-string 4 #\a))) (string-set! s 0 #\😀) (string-fill! s #\λ 2) s)) ;=> "😀aλλ"
(show (list (substring "hello" 1 3) (string-copy "hello" 3) (string-append "a" "" "λ")))
;=> ("el" "lo" "aλ")
(show (let ((s (string-copy "abcde"))) (string-copy! s 1 s 0 3) s)) ;=> "aabce"
(show (list (string->list "abc" 1) (list->string '(#\a #\λ)) (string-ref "aλ" 1)))
;=> ((#\b #\c) "aλ" #\λ)
(show (list (string->vector "abc" 1 2) (vector->string #(#\a #\b #\c) 1))) ;=> (#(#\b) "bc")
(show (list (string=? "a" "a" "a") (string=? "a" "ab") (string<? "a" "ab" "b") (string>? "λ" "z")))
;=> (#t #f #t #t)
(show (list (string<=? "" "") (string>=? "a" "b") (string<? "ÿ" "Ā"))) ;=> (#t #f #t)
(show (list (string-ci=? "Straße" "STRASSE") (string-ci<? "a" "B") (string-ci>? "a" "A")))
;=> (#t #t #f)
(show (list (string-upcase "az{") (string-downcase "AZ[") (string-upcase ""))) ;=> ("AZ{" "az[" "")
(show (list (string-upcase "straße") (string-foldcase "Maß"))) ;=> ("STRASSE" "mass")
(show (list (string-downcase "ΧΑΟΣ Σ") (string-foldcase "ΧΑΟΣ"))) ;=> ("χαος σ" "χαοσ")
;; A sigma is final if a cased letter comes before it and none after, past what case ignores.
(show (map string-downcase '("AΣ'x" "A'Σ" "AΣ'" "'Σ" "AΣ.x" "AΣ’x" "AΣ x" "ΣΣΣ" "A1Σ" "Σ")))
;=> ("aσ'x" "a'ς" "aς'" "'σ" "aσ.x" "aσ’x" "aς x" "σσς" "a1σ" "σ")
(show (string-length (string-upcase "ΐΐ"))) ;=> 6

(show (list (symbol? 'a) (symbol? "a") (symbol=? 'a 'a 'a) (symbol=? 'a 'b))) ;=> (#t #f #t #f)
(show (list (symbol->string 'λx) (eq? 'abc (string->symbol "abc")))) ;=> ("λx" #t)
(show (string-length (symbol->string (string->symbol (string #\a #\null #\b))))) ;=> 3
(show (list (keyword? #:a) (keyword? 'a) (symbol? #:a) (keyword->symbol #:a) (symbol->keyword 'b)))
;=> (#t #f #f a #:b)
