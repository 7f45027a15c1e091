;;; A program for `sonde dap` to launch, after breakpoints.scm. It prints its CPU time.
(define million (make-vector 1000000 'element))
(define start (get-internal-run-time))
(fibonacci 38)
(write (/ (- (get-internal-run-time) start) 1.0 internal-time-units-per-second))
