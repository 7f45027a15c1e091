;;; A batch job in four stages of different kinds, which runs as many rounds as its argument says.
;;; It allocates little, so that even a short run is not spent in first touching the heap.

(define (scramble x) (modulo (+ (* x 75) 74) 65537))

(define (generate! items seed)
  (do ((i 0 (+ i 1))
       (x seed (scramble x)))
      ((= i (vector-length items)))
    (vector-set! items i x)))

(define (count-paths n)
  (if (< n 2) 1 (+ (count-paths (- n 1)) (count-paths (- n 2)))))

(define table (map (lambda (key) (cons key (scramble key))) (iota 100)))

(define (look-up items count)
  (do ((i 0 (+ i 1))
       (sum 0 (+ sum (cdr (assv (modulo (vector-ref items i) 100) table)))))
      ((= i count) sum)))

(define (render items count)
  (do ((i 0 (+ i 1))
       (width 0 (+ width (string-length (number->string (vector-ref items i))))))
      ((= i count) width)))

(define (main rounds)
  (let ((items (make-vector 10000)))
    (do ((seed 0 (+ seed 1)))
        ((= seed rounds))
      (generate! items seed)
      (count-paths 21)
      (look-up items 1000)
      (render items 20))))

(main (string->number (cadr (command-line))))
