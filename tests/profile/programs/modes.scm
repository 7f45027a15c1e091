;;; Work whose lines, bytes, zones and waits are known in proportion, and ways to print profiles.

(use-modules (sonde profile) (ice-9 control) (system foreign))
(load "workloads.scm")

(define (field name row) (cdr (assq name row)))

;; A line for each row: its key, a tab and its value.
(define (show rows key value)
  (for-each (lambda (row) (format #t "~a\t~a~%" (key row) (value row))) rows))
(define (by name) (lambda (row) (field name row)))
(define (line-of row) (and (field 'line row) (cadr (field 'line row))))

;; Repeats it for long enough to give that many samples, however fast it runs.
(define (sampled count thunk . options)
  (let again ((loop 1))
    (apply call-with-profile thunk #:hz 5000 #:loop loop #:report? #f options)
    (let ((taken (field 'samples (profile-totals (last-profile)))))
      (if (>= taken count)
          (last-profile)
          (again (+ 1 (quotient (* loop (min (* 30 (+ taken 1)) (* 6/5 count))) (+ taken 1))))))))

;; A pair has 16 bytes, and a vector 8 for each element and 8 more.
(define kept #f)
(define (pair x) (cons x x))
(define (small-objects n)
  (do ((i 0 (+ i 1))) ((= i n))
    (set! kept (vector (pair i)
                       (cons i (cons i i))
                       i i i))))
(define (large-object) (set! kept (make-vector 799999 0)))
(define (all-sizes) (small-objects 100000) (large-object))

(define (zoned n)
  (call/cc (lambda (k) (with-zone 'escaped (spin (* 2 n)) (k #f))))
  (let ((resume (reset (with-zone 'resumed (shift k k) (spin (* 3 n))))))
    (spin n)
    (with-zone 'outer (resume #f) (spin (* 4 n)))))

(define c-usleep (pointer->procedure int (dynamic-func "usleep" (dynamic-link)) (list int)))
