;;; Guile's (statprof). What depends on samples is checked against the profile's own totals.
;modes default off
(use-modules (statprof))

(define (show . items) (write items) (newline))
(define (message-of thunk) (guard (e (#t (error-object-message e))) (thunk)))
(define (spin n) (if (> n 0) (spin (- n 1)) 0))
(define (outer) (+ 1 (spin 1000000)))
(define (unused) 0)
(define (printed print) (call-with-output-string print))

(show (statprof-active?) (message-of statprof-sample-count))
;=> (#f "statprof-sample-count: there is no profile yet; call statprof-start first")

;; Starts nest, and runs add up.
(statprof-reset 0 500 #t)
(statprof-start)
(statprof-start)
(outer)
(statprof-stop)
(show (statprof-active?) (message-of (lambda () (statprof-reset 0 1000 #f))))
;=> (#t "statprof-reset: the profiler is running; call statprof-stop first")
(statprof-stop)
(statprof-stop)
(outer)
(statprof-start)
(define calls (do ((calls 1 (+ calls 1))) ((> (statprof-sample-count) 200) calls) (outer)))
(statprof-stop)

(define data (statprof-proc-call-data outer))
(define stats (statprof-call-data->stats data))
(define count (statprof-sample-count))
(show (statprof-active?) (statprof-call-data-name data) (statprof-stats-proc-source stats))
;=> (#f outer "statprof.scm:8:1")
(show (= calls (statprof-call-data-calls data) (statprof-stats-calls stats))) ;=> (#t)
(show (<= (statprof-call-data-self-samples data) (/ count 2) (statprof-call-data-cum-samples data))
      (<= (statprof-stats-self-secs-in-proc stats)
          (statprof-stats-cum-secs-in-proc stats)
          (statprof-accumulated-time))
      (= (statprof-stats-cum-secs-per-call stats)
         (/ (statprof-stats-cum-secs-in-proc stats) calls))
      (statprof-proc-call-data unused))                                  ;=> (#t #t #t #f)

(define (sum-of accessor) (statprof-fold-call-data (lambda (data sum) (+ sum (accessor data))) 0))
(show (= count (sum-of statprof-call-data-self-samples) (length (statprof-fetch-stacks)))
      (round (sum-of (lambda (data)
                       (statprof-stats-%-time-in-proc (statprof-call-data->stats data))))))
;=> (#t 100.0)

(define (heaviest-path node)
  (cons (car node) (if (null? (cddr node)) '() (heaviest-path (caddr node)))))
(define tree (statprof-fetch-call-tree))
(show (car tree) (= count (cadr tree))
      (cadr (member "outer at statprof.scm:8:1" (heaviest-path tree))))
;=> (#t #t "spin at statprof.scm:7:1")

(show (and (string-contains (printed statprof-display) "spin") #t)
      (string-prefix? "%     cumulative"
                      (printed (lambda (port) (statprof-display port #:style 'tree)))))
;=> (#t #t)

(statprof-reset 0 10000 #f)
(show (statprof-sample-count) (statprof-accumulated-time) (statprof-fetch-call-tree))
;=> (0 0.0 (#t 0))

;; Runs that are each far shorter than the clock's period are sampled too.
(define (brief) (+ 1 (spin 20000)))
(statprof-reset 0 10000 #f)
(do () ((>= (statprof-accumulated-time) 0.3))
  (statprof-start)
  (brief)
  (statprof-stop))
(show (>= (statprof-sample-count) 5)) ;=> (#t)

;; At 1 Hz no sample is ever taken.
(call-with-values (lambda () (statprof (lambda () (values 1 2)) #:hz 1)) show)
;=> The run was too short to sample; repeat it with #:loop N.
;=> (1 2)
(define turns 0)
(show (with-statprof #:hz 1 #:loop 3 #:port (open-output-string) (set! turns (+ turns 1)) turns))
;=> (3)
(define (build) (make-vector 100000 0))
(define table (printed (lambda (port) (gcprof build #:loop 20 #:port port))))
(show (and (string-contains table "make-vector") #t))
;=> (#t)
