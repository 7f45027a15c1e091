;;; The names that mean something else in Guile's dialect; see vm/front/dialect.h. A few more, such
;;; as `read` and `write`, are in C.

;;; The Guile whose core Sonde follows.

(define (major-version) "3")
(define (minor-version) "0")
(define (micro-version) "8")
(define (effective-version) (string-append (major-version) "." (minor-version)))
(define (version) (string-append (effective-version) "." (micro-version)))

(define %cond-expand-features
  '(sonde guile guile-2 guile-2.2 guile-3 guile-3.0 r5rs r6rs r7rs exact-closed ieee-float
    full-unicode ratios srfi-0 srfi-4 srfi-6 srfi-13 srfi-14 srfi-16 srfi-23 srfi-30 srfi-39
    srfi-46 srfi-55 srfi-61 srfi-62 srfi-87))

;;; Exiting.

(define (%guile:exit . arguments) (apply throw 'quit arguments))
(define %guile:quit %guile:exit)

;; The VM calls this for a throw to `quit` that nothing catches.
(define (%exit-as-thrown condition)
  (let ((arguments (exception-args condition)))
    (exit (or (null? arguments)
              (if (exact-integer? (car arguments)) (car arguments) (->bool (car arguments)))))))

;;; Printing, for the procedures that the dialects share, such as `format`.

(define (%program-write object port)
  ((if (%guile-program?) %guile:write write) object port))

(define (%program-display object port)
  ((if (%guile-program?) %guile:display display) object port))

;;; What takes the place of two built-ins once #nil has been read.

(define (%nil:null? object) (or (eq? object '()) (eq? object #nil)))
(define (%nil:boolean? object) (or (eq? object #t) (not object)))

;;; Data.

(define (%guile:make-promise thunk)
  (%check-procedure 'make-promise 1 thunk)
  (delay (thunk)))

(define (%guile:list-set! list index object)
  (list-set! list index object)
  object)

;; These map one character to one, so "ß" has no upper case.
(define (%guile:string-upcase text . range)
  (let ((copy (string-copy text)))
    (apply string-upcase! copy range)
    copy))

(define (%guile:string-downcase text . range)
  (let ((copy (string-copy text)))
    (apply string-downcase! copy range)
    copy))

;; An infinity counts as a whole number, and a zero keeps its sign.
(define (%guile:numerator x)
  (if (and (real? x) (or (inf? x) (zero? x))) x (numerator x)))

(define (%guile:denominator x)
  (if (and (real? x) (inf? x)) 1.0 (denominator x)))

;;; Division of any real numbers.

(define-syntax %real-quotient
  (syntax-rules ()
    ((_ of-integers round x y)
     (if (and (exact-integer? x) (exact-integer? y))
         (of-integers x y)
         (%divide 'of-integers round x y)))))

(define-syntax %real-remainder
  (syntax-rules ()
    ((_ of-integers round x y)
     (if (and (exact-integer? x) (exact-integer? y))
         (of-integers x y)
         (%left-over (%divide 'of-integers round x y) x y)))))

(define (%guile:floor-quotient x y) (%real-quotient floor-quotient floor x y))
(define (%guile:floor-remainder x y) (%real-remainder floor-remainder floor x y))
(define (%guile:floor/ x y) (values (%guile:floor-quotient x y) (%guile:floor-remainder x y)))
(define (%guile:truncate-quotient x y) (%real-quotient truncate-quotient truncate x y))
(define (%guile:truncate-remainder x y) (%real-remainder truncate-remainder truncate x y))

(define (%guile:truncate/ x y)
  (values (%guile:truncate-quotient x y) (%guile:truncate-remainder x y)))

;;; The command line; see repl/cli/prelude.c.

(define %load-extensions '(".scm" ""))

(define (use-srfis numbers)
  (%check 'use-srfis 1 numbers (lambda (all) (and (list? all) (and-map exact-integer? all)))
          "a list of integers")
  (module-use-interfaces! (current-module)
                          (map (lambda (number) (resolve-interface (list 'srfi number))) numbers)))

(define (%obey-guile-flags extensions r6rs? r7rs? srfis)
  (set! %load-extensions (append extensions %load-extensions))
  (when r6rs? (install-r6rs!))
  (when r7rs? (install-r7rs!))
  (for-each (lambda (text) (use-srfis (map string->number (string-split text #\,)))) srfis))
