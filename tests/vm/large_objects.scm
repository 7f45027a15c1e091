;;; Objects of a megabyte or more stay in place, and keep what they hold.
(use-modules (system foreign))

(define size 150000)
(define (churn) (do ((i 0 (+ i 1))) ((= i 3)) (make-bytevector 900000)))

;; Filled with a young object, filled in by C without a barrier, and assigned to afterwards.
(define filled (make-vector size (list 'young)))
(define converted (list->vector (make-list size (list 'fresh))))
(define assigned (make-vector size #f))
(vector-set! assigned (- size 1) (list 'stored))
(define (last-of vector) (vector-ref vector (- size 1)))
(define (show) (write (map last-of (list filled converted assigned))) (newline))
(churn)
(show) ;=> ((young) (fresh) (stored))
(gc)
(show) ;=> ((young) (fresh) (stored))

;; One that only another keeps alive, whichever lies first.
(vector-set! filled 0 (make-vector size (list 'above)))
(vector-set! (vector-ref filled 0) 0 converted)
(set! converted #f)
(gc)
(define reuse (make-vector size 'reused))
(write (list (last-of (vector-ref filled 0)) (last-of (vector-ref (vector-ref filled 0) 0))))
(newline) ;=> ((above) (fresh))

(define table (make-weak-value-hash-table))
(hashq-set! table 'kept filled)
(hashq-set! table 'dropped (make-string (* 2 size) #\a))
(gc)
(write (list (eq? filled (hashq-ref table 'kept)) (hashq-ref table 'dropped)))
(newline) ;=> (#t #f)

(define bytes (make-bytevector (* 8 size) 5))
(bytevector->pointer bytes)
(gc)
(write (bytevector-u8-ref bytes size))
(newline) ;=> 5
