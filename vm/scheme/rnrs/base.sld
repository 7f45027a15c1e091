;;; The core of R6RS. Where a name means the same in R7RS, it is the same binding.

;; A built-in library that names no exports has those of its imports.
(define-library (rnrs)
  (gives-way)
  (import (rnrs arithmetic bitwise) (rnrs arithmetic fixnums) (rnrs base) (rnrs bytevectors)
          (rnrs control) (rnrs hashtables) (rnrs io ports) (rnrs io simple) (rnrs lists)
          (rnrs programs) (rnrs records inspection) (rnrs records procedural)
          (rnrs records syntactic) (rnrs sorting) (rnrs syntax-case)))

(define-library (rnrs base)
  (export * + - ... / < <= = => > >= _ abs acos and angle append apply asin assert
          assertion-violation atan begin boolean=? boolean? caaaar caaadr caaar caadar caaddr caadr
          caar cadaar cadadr cadar caddar cadddr caddr cadr call-with-current-continuation
          call-with-values call/cc car case cdaaar cdaadr cdaar cdadar cdaddr cdadr cdar cddaar
          cddadr cddar cdddar cddddr cdddr cddr cdr ceiling char->integer char<=? char<? char=?
          char>=? char>? char? complex? cond cons cos define define-syntax
          (rename %guile:denominator denominator) (rename euclidean-quotient div)
          (rename euclidean/ div-and-mod) div0 div0-and-mod0
          dynamic-wind else eq? equal? eqv? (rename r6rs-error error) even? exact exact-integer-sqrt
          exact? exp expt finite? floor for-each gcd identifier-syntax if imag-part inexact inexact?
          infinite? integer->char integer-valued? integer? lambda lcm length let let* let*-values
          let-syntax let-values letrec letrec* letrec-syntax list list->string list->vector list-ref
          list-tail list? log magnitude make-polar make-rectangular make-string make-vector map max
          min (rename euclidean-remainder mod) mod0 nan? negative? not null? number->string number?
          (rename %guile:numerator numerator) odd? or pair? positive? procedure? quasiquote quote
          rational-valued? rational? rationalize real-part real-valued? real? reverse round set! sin
          sqrt string string->list
          string->number string->symbol string-append string-copy string-for-each string-length
          string-ref string<=? string<? string=? string>=? string>? string? substring symbol->string
          symbol=? symbol? syntax-rules tan truncate unquote unquote-splicing values vector
          vector->list vector-fill! vector-for-each vector-length vector-map vector-ref vector-set!
          vector? zero?)
  (begin
    (define (raise-condition caller type who message irritants)
      (unless (or (not who) (symbol? who) (string? who))
        (%wrong-type caller 1 who "a symbol, a string or #f"))
      (raise (%compound `(,(make-struct/no-tail type)
                          ,@(if who (list (make-struct/no-tail %&origin who)) '())
                          ,(make-struct/no-tail %&message message)
                          ,(make-struct/no-tail %&irritants irritants)))))

    ;; R6RS's &error is Guile's &external-error.
    (define (r6rs-error who message . irritants)
      (raise-condition 'error %&external-error who message irritants))

    (define (assertion-violation who message . irritants)
      (raise-condition 'assertion-violation %&assertion-failure who message irritants))

    (define-syntax assert
      (syntax-rules ()
        ((_ test) (or test (assertion-violation #f "assertion failed:" 'test)))))

    ;; The remainder is at least minus half of the divisor's magnitude, and less than half.
    (define (div0-and-mod0 dividend divisor)
      (let-values (((whole rest) (euclidean/ dividend divisor)))
        (if (< (* 2 rest) (abs divisor))
            (values whole rest)
            (values (+ whole (if (negative? divisor) -1 1)) (- rest (abs divisor))))))

    (define (div0 dividend divisor)
      (let-values (((whole rest) (div0-and-mod0 dividend divisor))) whole))

    (define (mod0 dividend divisor)
      (let-values (((whole rest) (div0-and-mod0 dividend divisor))) rest))

    (define (real-valued? object)
      (and (number? object) (zero? (imag-part object))))

    (define (rational-valued? object)
      (and (real-valued? object) (rational? (real-part object))))

    (define (integer-valued? object)
      (and (real-valued? object) (integer? (real-part object))))))

(define-library (rnrs control)
  (export case-lambda do unless when))

(define-library (rnrs programs)
  (export command-line exit))

(define-library (rnrs eval)
  (export environment eval))

(define-library (rnrs r5rs)
  (export delay exact->inexact force inexact->exact modulo null-environment quotient remainder
          scheme-report-environment)
  (import (only (scheme r5rs) null-environment scheme-report-environment)))

(define-library (rnrs mutable-pairs)
  (export set-car! set-cdr!))

(define-library (rnrs syntax-case)
  (export ... _ bound-identifier=? datum->syntax free-identifier=? generate-temporaries identifier?
          make-variable-transformer quasisyntax syntax syntax->datum syntax-case syntax-violation
          unsyntax unsyntax-splicing with-syntax))

(define-library (rnrs sorting)
  (import (only (srfi 132) list-sort vector-sort))
  (export list-sort vector-sort vector-sort!)
  (begin
    (define (vector-sort! less? vector)
      (vector-copy! vector 0 (vector-sort less? vector)))))

(define-library (rnrs lists)
  (import (only (srfi 1) any every find find-tail fold-right partition)
          (rename (only (srfi 1) remove) (remove remp)))
  (export assoc assp assq assv cons* (rename any exists) filter find fold-left fold-right
          (rename every for-all) member (rename find-tail memp) memq memv partition
          (rename delete remove) remp (rename delq remq) (rename delv remv))
  (begin
    (define (assp test alist)
      (%check-procedure 'assp 1 test)
      (find (lambda (entry) (test (car entry))) alist))

    (define (fold-left combine seed items . others)
      (%check-procedure 'fold-left 1 combine)
      (%check-each 'fold-left 3 (cons items others) list? "a list")
      (if (null? others)
          (fold (lambda (item result) (combine result item)) seed items)
          (fold (lambda (row result) (apply combine result row))
                seed
                (apply map list items others))))))
