;;; Work for coverage to watch: short lines and many tests, some of which never go one way.

(define (next n)
  (cond ((zero? n)
         (error "zero has no path"))
        ((even? n)
         (quotient n 2))
        (else
         (+ (* 3 n) 1))))

(define (path-length n)
  (let walk ((n n) (steps 0))
    (when (or (< n 1) (> steps 10000))
      (error "it does not end:" n))
    (if (= n 1)
        steps
        (walk (next n) (+ steps 1)))))

(define (survey limit)
  (do ((n 1 (+ n 1))
       (total 0 (+ total (path-length n))))
      ((> n limit) total)))
