;;; Integers in English and in Roman numerals, for the directive ~r of `format`.

(define %small-numbers
  #("zero" "one" "two" "three" "four" "five" "six" "seven" "eight" "nine" "ten" "eleven" "twelve"
    "thirteen" "fourteen" "fifteen" "sixteen" "seventeen" "eighteen" "nineteen"))

(define %tens #("twenty" "thirty" "forty" "fifty" "sixty" "seventy" "eighty" "ninety"))

;; What comes before "illion" in the name of each power of a thousand, from the second on.
(define %illions
  #("m" "b" "tr" "quadr" "quint" "sext" "sept" "oct" "non" "dec" "undec" "duodec" "tredec"
    "quattuordec" "quindec" "sexdec" "septendec" "octodec" "novemdec" "vigint"))

(define (%thousands-name power)
  (cond ((= power 1) "thousand")
        ((< (- power 2) (vector-length %illions))
         (string-append (vector-ref %illions (- power 2)) "illion"))
        (else (string-append "times ten to the " (%ordinal-words (* 3 power)) " power"))))

(define (%cardinal-words number)
  (define (then separator rest)
    (if (= rest 0) "" (string-append separator (%cardinal-words rest))))
  (cond ((< number 0) (string-append "minus " (%cardinal-words (- number))))
        ((< number 20) (vector-ref %small-numbers number))
        ((< number 100)
         (string-append (vector-ref %tens (- (quotient number 10) 2))
                        (then "-" (remainder number 10))))
        ((< number 1000)
         (string-append (%cardinal-words (quotient number 100)) " hundred"
                        (then " " (remainder number 100))))
        (else
         (let* ((power (quotient (%leading-power number) 3))
                (unit (expt 1000 power)))
           (string-append (%cardinal-words (quotient number unit)) " " (%thousands-name power)
                          (then ", " (remainder number unit)))))))

;; The first of these endings that a cardinal has is replaced, to make its ordinal.
(define %ordinal-endings
  '(("one" . "first") ("two" . "second") ("three" . "third") ("five" . "fifth")
    ("eight" . "eighth") ("nine" . "ninth") ("twelve" . "twelfth") ("y" . "ieth") ("" . "th")))

(define (%ordinal-words number)
  (let ((words (%cardinal-words number)))
    (or-map (lambda (ending)
              (and (string-suffix? (car ending) words)
                   (string-append (string-drop-right words (string-length (car ending)))
                                  (cdr ending))))
            %ordinal-endings)))

(define %numerals
  '((1000 . "M") (900 . "CM") (500 . "D") (400 . "CD") (100 . "C") (90 . "XC") (50 . "L")
    (40 . "XL") (10 . "X") (9 . "IX") (5 . "V") (4 . "IV") (1 . "I")))

;; Old numerals only add, so four is IIII.
(define (%roman-numeral number old?)
  (let next ((left number) (numerals %numerals) (parts '()))
    (cond ((= left 0) (string-concatenate-reverse parts))
          ((or (< left (caar numerals)) (and old? (> (string-length (cdar numerals)) 1)))
           (next left (cdr numerals) parts))
          (else (next (- left (caar numerals)) numerals (cons (cdar numerals) parts))))))

(define (%format-words directive number)
  (cond ((%at? directive)
         (%expect directive number (lambda (n) (and (> n 0) (%modest-parameter? n)))
                  "an integer from 1 to 10,000,000")
         (%roman-numeral number (%colon? directive)))
        ((%colon? directive) (%ordinal-words number))
        (else (%cardinal-words number))))
