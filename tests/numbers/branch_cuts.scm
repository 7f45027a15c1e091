;;; Signed zeros, and the side of each branch cut that a number lies on.
(define (show . items) (write items) (newline))

;; A number's parts to three places, which keeps the sign of a zero.
(define (rounded z)
  (define (part x) (/ (round (* x 1000.0)) 1000))
  (if (real? z) (part z) (make-rectangular (part (real-part z)) (part (imag-part z)))))
(define (show-rounded . numbers) (apply show (map rounded numbers)))

(show (log -0.0) (log 0.0) (angle -0.0)) ;=> (-inf.0+3.141592653589793i -inf.0 3.141592653589793)
(show-rounded (log10 -0.0) (log -0.0 2) (log10 -100) (log -1.0-0.0i) (log10 (expt 10 400)))
;=> (-inf.0+1.364i -inf.0+4.532i 2.0+1.364i 0.0-3.142i 400.0)
(show (sqrt -4.0+0.0i) (sqrt -4.0-0.0i) (sqrt 0.0-0.0i) (sqrt -0.0))
;=> (0.0+2.0i 0.0-2.0i 0.0-0.0i -0.0)
(show-rounded (expt -4.0-0.0i 0.5) (/ (sqrt (make-rectangular (expt 10 401) 1)) 1e200))
;=> (0.0-2.0i 3.162+0.0i)

(show-rounded (asin 2) (asin -2) (asin 2.0+0.0i) (acos 2) (acos -2)
              (atan 0.0+2.0i) (atan -0.0+2.0i))
;=> (1.571-1.317i -1.571+1.317i 1.571+1.317i 0.0+1.317i 3.142-1.317i 1.571+0.549i -1.571+0.549i)
(show-rounded (acosh 0.5) (acosh -2) (atanh 2) (atanh -2) (atanh 1) (asinh +2i) (sinh +i) (cosh +i))
;=> (0.0+1.047i 1.317+3.142i 0.549+1.571i -0.549+1.571i +inf.0 1.317+1.571i 0.0+0.841i 0.54+0.0i)
(show (map (lambda (odd) (odd -0.0)) (list sin tan asin atan sinh tanh asinh atanh)))
;=> ((-0.0 -0.0 -0.0 -0.0 -0.0 -0.0 -0.0 -0.0))
(show (sin +inf.0) (cos -inf.0) (tan +inf.0) (asin +nan.0) (log +nan.0))
;=> (+nan.0 +nan.0 +nan.0 +nan.0 +nan.0)

;; A reciprocal lies on the other side of the real axis.
(show (/ -2.0+0.0i) (/ 2.0-0.0i) (/ -1.0 2.0+0.0i) (/ 0.0-2.0i))
;=> (-0.5-0.0i 0.5+0.0i -0.5+0.0i 0.0+0.5i)

(define (extremes a b) (list (min a b) (max a b)))
(do ((i 0 (+ i 1))) ((= i 300)) (extremes 1.5 2.5))
(show (extremes 0.0 -0.0) (extremes -0.0 0.0) (extremes -0.0 -0.0) (extremes -0.0 0))
;=> ((-0.0 0.0) (-0.0 0.0) (-0.0 -0.0) (-0.0 0.0))
