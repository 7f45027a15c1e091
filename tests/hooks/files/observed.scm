(define (step n)
  (if (even? n)
      (quotient n 2)
      (+ (* 3 n) 1)))

(define (note n length)
  length)

(define (walk n length)
  (if (= n 1)
      length
      (walk (step n) (+ length 1))))

(define (survey limit)
  (do ((n 1 (+ n 1))
       (longest 0 (let ((length (walk n 0)))
                    (if (> length longest)
                        (note n length)
                        longest))))
      ((> n limit) longest)))
