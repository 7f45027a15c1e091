;;; Little code, but some of each thing that a recording holds.
(use-modules (sonde profile))
(define (größe x) (* x 2))
(define (sum n) (do ((i 0 (+ i 1)) (s 0 (+ s (größe (if (< i 5000) i .5))))) ((= i n) s)))
(with-zone 'heap (length (make-list 900000 0)))
(display (sum 600000))
