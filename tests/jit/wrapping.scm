;;; A result that overflows a fixnum and is then masked has the bits that a bignum would give.

;; `apply` on a list that is made elsewhere keeps the reference out of the optimiser's reach.
(define (slowly procedure . arguments) (apply procedure (list-copy arguments)))

(define-syntax agree
  (syntax-rules ()
    ((_ (x) step reference start ...)
     (let ((fast (lambda (x) step)) (slow (lambda (x) reference)))
       (define (follows? value count)
         (or (= count 0)
             (and (eqv? (fast value) (slow value)) (follows? (fast value) (- count 1)))))
       (write (map-in-order (lambda (value) (follows? value 600)) (list start ...)))
       (newline)))))

(agree (s) (modulo (+ (* s 1103515245) 12345) 2147483648)
       (slowly modulo (slowly + (slowly * s 1103515245) 12345) 2147483648)
       1 -99999999999 (expt 3 50) 7.)
;=> (#t #t #t #t)
(agree (s) (logand #xfffffffffffffff (- 7 (* s s)))
       (slowly logand #xfffffffffffffff (slowly - 7 (slowly * s s)))
       123456789012 (- (expt 2 60)) (expt 7 40))
;=> (#t #t #t)

;; The low bits do not tell these.
(agree (s) (modulo (* s 6364136223846793) 1000000007)
       (slowly modulo (slowly * s 6364136223846793) 1000000007)
       5)
;=> (#t)
(agree (s) (modulo (logand (* s 6364136223846793) -256) 999983)
       (slowly modulo (slowly logand (slowly * s 6364136223846793) -256) 999983)
       5)
;=> (#t)

;; A product that is also used whole is still made.
(agree (s) (let ((product (* s 6364136223846793))) (+ (logand product 255) (modulo product 999983)))
       (let ((product (slowly * s 6364136223846793)))
         (+ (slowly logand product 255) (slowly modulo product 999983)))
       5)
;=> (#t)
