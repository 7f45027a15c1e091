;;; The procedures on vectors, strings and symbols that Guile adds to R7RS.

;; Copies as if one element at a time, and so repeats those that it has already moved. `repeats?`
;; takes the distance that they move.
(define (%move! who from start end to at repeats?)
  (%check who 1 from vector? "a vector")
  (%check who 4 to vector? "a vector")
  (%in-range who 2 start 0 (vector-length from))
  (%in-range who 3 end start (vector-length from))
  (%in-range who 5 at 0 (- (vector-length to) (- end start)))
  (let ((distance (- at start)))
    (define (move! index)
      (vector-set! to (+ index distance) (vector-ref from index)))
    (cond ((not (and (eq? from to) (repeats? distance))) (vector-copy! to at from start end))
          ((> distance 0) (%repeat (offset (- end start)) (move! (+ start offset))))
          (else (%repeat (offset (- end start)) (move! (- end offset 1)))))))

(define (vector-move-left! from start end to at)
  (%move! 'vector-move-left! from start end to at positive?))

(define (vector-move-right! from start end to at)
  (%move! 'vector-move-right! from start end to at negative?))

(define (substring-move! from start end to at) (string-copy! to at from start end))
(define (substring-fill! string start end char) (string-fill! string char start end))
(define string-rindex string-index-right)

(define (string-split string separator)
  (%check 'string-split 1 string string? "a string")
  (%check-criterion 'string-split 2 separator)
  (let split ((start (string-length string)) (end (string-length string)) (parts '()))
    (cond ((= start 0)
           (cons (substring string 0 end) parts))
          ((%meets? separator string (- start 1))
           (split (- start 1) (- start 1) (cons (substring string start end) parts)))
          (else
           (split (- start 1) end parts)))))

(define (string-capitalize string)
  (%check 'string-capitalize 1 string string? "a string")
  (let ((copy (string-copy string)))
    (do ((index 0 (+ index 1))
         (in-word? #f (char-alphabetic? (string-ref string index))))
        ((= index (string-length string)) copy)
      (string-set! copy index
                   ((if in-word? char-downcase char-upcase) (string-ref string index))))))

(define (string-capitalize! string)
  (string-copy! string 0 (string-capitalize string))
  string)

(define substring/copy (%renamed 'substring/copy substring))
(define substring/read-only (%renamed 'substring/read-only substring))
(define (string-utf8-length string) (bytevector-length (string->utf8 string)))
(define (char-is-both? char) (or (char-upper-case? char) (char-lower-case? char)))

;; How many bytes Guile would need for each character.
(define (string-bytes-per-char string)
  (if (string-every (lambda (char) (char<=? char #\xFF)) string) 1 4))

(define (string-ci->symbol string)
  (string->symbol (if (%read-option? 'case-insensitive) (string-downcase string) string)))

(define (keyword-like-symbol->keyword symbol)
  (symbol->keyword (string->symbol (substring (symbol->string symbol) 1))))

(define (symbol-append . symbols)
  (%check-each 'symbol-append 1 symbols symbol? "a symbol")
  (string->symbol (apply string-append (map symbol->string symbols))))

(define (symbol . chars) (string->symbol (apply string chars)))
(define (list->symbol chars) (string->symbol (list->string chars)))
(define (symbol-hash symbol) (hashq symbol %hash-bound))

(define %gensym-count (vector 0))

(define gensym
  (case-lambda
    (() (gensym " g"))
    ((prefix)
     (%check 'gensym 1 prefix string? "a string")
     (let ((count (+ (vector-ref %gensym-count 0) 1)))
       (vector-set! %gensym-count 0 count)
       (string->symbol (string-append prefix (number->string count)))))))

(define string-any-c-code string-any)
(define string-every-c-code string-every)
