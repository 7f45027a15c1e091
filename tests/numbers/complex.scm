;;; Complex numbers, exact and inexact.
(define (show . items) (write items) (newline))

(show (+ 1+2i 3-i) (- 1+2i 1) (* +i +i) (* 1+2i 3+4i) (/ 1+2i 3+4i) (/ +i) (- 1/2-i))
;=> (4+i +2i -1 -5+10i 11/25+2/25i -i -1/2+i)
(show (+ 1.5+2.5i 1.0-0.5i) (* 1.0+2.0i 3.0+4.0i) (/ -5.0+10.0i 1.0+2.0i) (- 1 0.5+0.5i))
;=> (2.5+2.0i -5.0+10.0i 3.0+4.0i 0.5-0.5i)
(show (+ 1+2i 0.5) (* 1+2i 3.0+4.0i) (make-rectangular 1 2.0) (make-rectangular 1.0 0))
;=> (1.5+2.0i -5.0+10.0i 1.0+2.0i 1.0)

;; A real operand has no imaginary part to make a NaN or to lose a sign.
(show (* 2.0 +inf.0+1.0i) (+ 1 1.0-0.0i) (/ +inf.0+1.0i 2)) ;=> (+inf.0+2.0i 2.0-0.0i +inf.0+0.5i)

(show (real? 1+0i) (real? 1.0+0.0i) (complex? 1) (zero? 0.0+0.0i) (exact? 1+i) (integer? 1+i))
;=> (#t #f #t #t #t #f)
(show (nan? 1+nan.0i) (infinite? 3.0+inf.0i) (finite? 3.0+inf.0i) (finite? 1+i)) ;=> (#t #t #f #t)
(show (= 1+2i 1.0+2.0i) (= 1.0+0.0i 1) (= 1+2i 1+3i) (eqv? 1+2i 1.0+2.0i) (eqv? 1+2i (+ 1 +2i)))
;=> (#t #t #f #f #t)
(show (real-part 1+2i) (imag-part 1+2i) (imag-part 1.5) (magnitude 3+4i) (magnitude -3.0-4.0i))
;=> (1 2 0 5 5.0)
(show (angle 1) (angle -1) (angle +i) (make-polar 2 0) (make-polar 2.0 0.0))
;=> (0 3.141592653589793 1.5707963267948966 2 2.0+0.0i)
(show (exact 1.5+2.0i) (exact 1.0+0.0i) (inexact 1/2+i)) ;=> (3/2+2i 1 0.5+1.0i)

(show (sqrt -4) (sqrt -4.0) (sqrt -3+4i) (sqrt -3-4i) (sqrt -1.0-0.0i))
;=> (+2i 0.0+2.0i 1+2i 1-2i 0.0-1.0i)
(show (expt 1+i 8) (expt 1+i -2) (expt +i (+ (expt 10 30) 1)) (expt 0 1+i)) ;=> (16 -1/2i +i 0)
(show (expt 1+i 3.0) (expt 1.0+1.0i -2)) ;=> (-2.0+2.0i 0.0-0.5i)

(define (near? x y) (< (magnitude (- x y)) 1e-12))
(show (log -1) (near? (exp +3.141592653589793i) -1) (near? (expt +i +i) 0.20787957635076193))
;=> (0.0+3.141592653589793i #t #t)
(show (near? (expt -8 1/3) 1+1.7320508075688772i) (near? (square (sqrt 1+i)) 1+i)) ;=> (#t #t)

;; The branch cuts follow from R7RS's formulas.
(define (defined-asin z) (* -i (log (+ (* +i z) (sqrt (- 1 (* z z)))))))
(define (agrees? z)
  (and (near? (asin z) (defined-asin z))
       (near? (acos z) (- (asin 1) (defined-asin z)))
       (near? (sin (asin z)) z)
       (near? (cos (acos z)) z)
       (near? (tan (atan z)) z)))
(show (map agrees? '(2 -2 0.5 1+i -2-3i))) ;=> ((#t #t #t #t #t))
