;;; R6RS's operations on bits and on fixnums.

(define-library (rnrs arithmetic bitwise)
  (import (srfi 151))
  (export bitwise-and (rename arithmetic-shift bitwise-arithmetic-shift)
          bitwise-arithmetic-shift-left bitwise-arithmetic-shift-right bitwise-bit-count
          (rename bit-field bitwise-bit-field) bitwise-bit-set? bitwise-copy-bit
          bitwise-copy-bit-field (rename first-set-bit bitwise-first-bit-set) bitwise-if bitwise-ior
          (rename integer-length bitwise-length) bitwise-not
          (rename bit-field-reverse bitwise-reverse-bit-field) bitwise-rotate-bit-field bitwise-xor)
  (begin
    (define (bitwise-arithmetic-shift-left integer count)
      (%check-count 'bitwise-arithmetic-shift-left 2 count)
      (ash integer count))

    (define (bitwise-arithmetic-shift-right integer count)
      (%check-count 'bitwise-arithmetic-shift-right 2 count)
      (ash integer (- count)))

    (define (bitwise-bit-count integer)
      (if (negative? integer) (lognot (logcount integer)) (logcount integer)))

    (define (bitwise-bit-set? integer index)
      (logbit? index integer))

    (define (bitwise-copy-bit integer index bit)
      (copy-bit index integer (= (%in-range 'bitwise-copy-bit 3 bit 0 1) 1)))

    (define (bitwise-copy-bit-field target start end source)
      (bit-field-replace target source start end))

    (define (bitwise-rotate-bit-field integer start end count)
      (bit-field-rotate integer count start end))))

;; Sums, differences, products and left shifts check their results. The rest are generic.
(define-library (rnrs arithmetic fixnums)
  (import (rnrs base) (rnrs arithmetic bitwise))
  (export fixnum-width (rename %rnrs:fixnum? fixnum?) greatest-fixnum least-fixnum
          fx* fx+ fx- fx*/carry fx+/carry fx-/carry (rename <= fx<=?) (rename < fx<?)
          (rename = fx=?) (rename >= fx>=?) (rename > fx>?) (rename logand fxand)
          fxarithmetic-shift fxarithmetic-shift-left
          (rename bitwise-arithmetic-shift-right fxarithmetic-shift-right)
          (rename bitwise-bit-count fxbit-count) (rename bitwise-bit-field fxbit-field)
          (rename bitwise-bit-set? fxbit-set?) (rename bitwise-copy-bit fxcopy-bit)
          (rename bitwise-copy-bit-field fxcopy-bit-field) (rename div fxdiv)
          (rename div-and-mod fxdiv-and-mod) (rename div0 fxdiv0)
          (rename div0-and-mod0 fxdiv0-and-mod0) (rename even? fxeven?)
          (rename bitwise-first-bit-set fxfirst-bit-set) (rename bitwise-if fxif)
          (rename logior fxior) (rename integer-length fxlength) (rename max fxmax)
          (rename min fxmin) (rename mod fxmod) (rename mod0 fxmod0) (rename negative? fxnegative?)
          (rename lognot fxnot) (rename odd? fxodd?) (rename positive? fxpositive?)
          (rename bitwise-reverse-bit-field fxreverse-bit-field)
          (rename bitwise-rotate-bit-field fxrotate-bit-field) (rename logxor fxxor)
          (rename zero? fxzero?))
  (begin
    (define (greatest-fixnum) most-positive-fixnum)
    (define (least-fixnum) most-negative-fixnum)
    (define (fixnum-width) (+ (integer-length most-positive-fixnum) 1))

    (define (refuse who . operands)
      (%check-each who 1 operands %rnrs:fixnum? "a fixnum")
      (scm-error 'numerical-overflow who "the result for ~S is not a fixnum" (list operands) #f))

    (define-syntax checked
      (syntax-rules ()
        ((_ who (operator operand ...))
         (let ((result (and (%rnrs:fixnum? operand) ... (operator operand ...))))
           (if (%rnrs:fixnum? result) result (refuse 'who operand ...))))))

    (define (fx+ a b) (checked fx+ (+ a b)))
    (define (fx* a b) (checked fx* (* a b)))

    (define fx-
      (case-lambda
        ((a b) (checked fx- (- a b)))
        ((a) (checked fx- (- a)))))

    (define (fxarithmetic-shift a count)
      (checked fxarithmetic-shift (ash a count)))

    (define (fxarithmetic-shift-left a count)
      (checked fxarithmetic-shift-left (bitwise-arithmetic-shift-left a count)))

    ;; The low fixnum of the result, and then the high one.
    (define (with-carry who operator . operands)
      (%check-each who 1 operands %rnrs:fixnum? "a fixnum")
      (let-values (((high low) (div0-and-mod0 (apply operator operands) (ash 1 (fixnum-width)))))
        (values low high)))

    (define (fx+/carry a b c) (with-carry 'fx+/carry + a b c))
    (define (fx-/carry a b c) (with-carry 'fx-/carry - a b c))
    (define (fx*/carry a b c) (with-carry 'fx*/carry (lambda (a b c) (+ (* a b) c)) a b c))))
