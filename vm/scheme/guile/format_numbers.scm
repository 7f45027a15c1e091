;;; The numeric directives of `format`. Each procedure returns a string.
;;;
;;; As in Guile, what is rounded is a number's shortest decimal form, and halves go up: 2.675 to
;;; two places is 2.68.

(define (%sign-text directive number)
  (cond ((or (negative? number) (eqv? number -0.0)) "-")
        ((%at? directive) "+")
        (else "")))

(define (%format-integer directive given number radix)
  (%let-parameters directive given ((width 0) (char #\space) (comma #\,) (group 3))
    (let separate ((digits (number->string (abs number) radix)) (groups '()))
      (if (and (%colon? directive) (< 0 group (string-length digits)))
          (separate (string-drop-right digits group)
                    (cons* (string comma) (string-take-right digits group) groups))
          (%pad-left (apply string-append (%sign-text directive number) digits groups)
                     width char)))))

;; The exact magnitude that the number's shortest text stands for.
(define (%decimal-magnitude number)
  (abs (if (exact? number) number (string->number (string-append "#e" (number->string number))))))

(define (%round-half-up magnitude places)
  (floor (+ (* magnitude (expt 10 places)) 1/2)))

;; The places that show a magnitude whole: at least one, and for a ratio, as for its flonum if it has
;; one.
(define (%places-needed magnitude)
  (do ((scaled (if (or (integer? magnitude) (infinite? (inexact magnitude)))
                   0
                   (* 10 (%decimal-magnitude (inexact magnitude))))
               (* 10 scaled))
       (places 1 (+ places 1)))
      ((integer? scaled) places)))

(define (%fixed-text magnitude places whole-digits)
  (let ((digits (%pad-left (number->string (%round-half-up magnitude places))
                           (+ places whole-digits) #\0)))
    (string-append (string-drop-right digits places) "." (string-take-right digits places))))

(define (%fit text width overflow char)
  (cond ((not width) text)
        ((and overflow (> (string-length text) width)) (%filler width overflow))
        (else (%pad-left text width char))))

(define (%format-fixed directive given number)
  (%let-parameters directive given
      ((width #f) (places #f) (scale 0) (overflow 'no-char) (char #\space))
    (%fit (if (finite? number)
              (let* ((magnitude (* (%decimal-magnitude number) (expt 10 scale)))
                     (sign (%sign-text directive number))
                     (shown (max 0 (or places (%places-needed magnitude))))
                     (text (%fixed-text magnitude shown 1))
                     (room (and width (- width (string-length sign)))))
                (string-append sign (if room (%shorten text magnitude (not places) room) text)))
              (number->string number))
          width overflow char)))

;; To fit `room`, a number gives up places if it may, and then the zero before its point.
(define (%shorten text magnitude may-round? room)
  (let* ((whole (string-index text #\.))
         (text (if (and may-round? (< whole room (string-length text)))
                   (%fixed-text magnitude (- room whole 1) 1)
                   text)))
    (if (and (> (string-length text) (max room 2)) (string-prefix? "0." text))
        (string-drop text 1)
        text)))

(define (%format-money directive given number)
  (%let-parameters directive given ((places 2) (whole-digits 1) (width 0) (char #\space))
    (let ((sign (if (finite? number) (%sign-text directive number) ""))
          (text (if (finite? number)
                    (%fixed-text (%decimal-magnitude number) (max places 0) (max whole-digits 0))
                    (number->string number))))
      (if (%colon? directive)
          (string-append sign (%pad-left text (- width (string-length sign)) char))
          (%pad-left (string-append sign text) width char)))))

;; The power of ten of a positive magnitude's first digit.
(define (%leading-power magnitude)
  (let ((estimate (- (string-length (number->string (numerator magnitude)))
                     (string-length (number->string (denominator magnitude))))))
    (if (< magnitude (expt 10 estimate)) (- estimate 1) estimate)))

(define (%format-exponential directive given number)
  (%let-parameters directive given ((width #f) (places #f) (power-digits 1) (whole-digits 1)
                                    (overflow 'no-char) (char #\space) (marker #\E))
    (define (text-with magnitude power)
      (let* ((mantissa (/ magnitude (expt 10 power)))
             (sign (%sign-text directive number))
             (suffix (string-append (string marker (if (< power 0) #\- #\+))
                                    (%pad-left (number->string (abs power)) power-digits #\0)))
             (room (and width (- width (string-length sign) (max whole-digits 1) 1
                                 (string-length suffix))))
             (shown (cond (places (max 0 (if (> whole-digits 0) (- places whole-digits -1) places)))
                          ((and room (>= room 0)) (min room (%places-needed mantissa)))
                          (else (%places-needed mantissa)))))
        (if (>= (%round-half-up mantissa shown) (expt 10 (+ shown whole-digits)))
            (text-with (expt 10 (+ power whole-digits)) (+ power 1))
            (string-append sign (%fixed-text mantissa shown 1) suffix))))
    (%fit (cond ((not (finite? number)) (number->string number))
                ((zero? number) (text-with 0 0))
                (else
                 (let ((magnitude (%decimal-magnitude number)))
                   (text-with magnitude (- (%leading-power magnitude) whole-digits -1)))))
          width overflow char)))

;; A number that is neither very large nor very small is fixed, with spaces where its exponent
;; would be.
(define (%format-general directive given number)
  (%let-parameters directive given ((width #f) (digits #f) (power-digits 2) (whole-digits 1)
                                    (overflow 'no-char) (char #\space))
    (let* ((magnitude (if (finite? number) (%decimal-magnitude number) 0))
           (whole (if (zero? magnitude) 0 (+ (%leading-power magnitude) 1)))
           (gap (+ power-digits 2)))
      (if (and (finite? number) (<= 0 whole (or digits whole)))
          (string-append (%format-fixed directive
                                        (list (and width (- width gap))
                                              (and digits (- digits whole)) 0 overflow char)
                                        number)
                         (%filler gap #\space))
          (%format-exponential directive given number)))))

(define (%format-complex directive given number)
  (let ((signed (vector (%directive-letter directive) '() #f #t '())))
    (string-append (%format-fixed directive given (real-part number))
                   (%format-fixed signed given (imag-part number))
                   "i")))
