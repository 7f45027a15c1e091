;;; Summaries and calls that are judged as they end, as data. tests/unit/latency.c has the figures.
(use-modules (sonde trace))

(define (show value) (write value) (newline))
(define (of-kind kind lines) (filter (lambda (line) (eq? (car line) kind)) lines))
(define (counts thunk . options)
  (sort (map (lambda (row) (cons (list-ref row 3) (list-ref row 2)))
             (of-kind 'summary (apply trace->list thunk #:summary? #t options)))
        (lambda (a b) (< (car a) (car b)))))

(define (fibo n) (if (< n 2) n (+ (fibo (- n 1)) (fibo (- n 2)))))
(define (ping n) (if (= n 0) 'done (pong (- n 1))))
(define (pong n) (ping n))

(show (counts (lambda () (fibo 10) (ping 100))))  ;=> ((100 . pong) (101 . ping) (177 . fibo))
(show (counts (lambda () (fibo 10)) #:depth 2))  ;=> ((3 . fibo))
(show (counts (lambda () (fibo 10)) #:returns zero?))  ;=> ((34 . fibo))
(show (counts (lambda () (car (list 1))) #:only 'car))  ;=> ((1 . car))

;; The slowest calls keep their arguments across collections, and come slowest first.
(define (keep text) (make-vector 10 text))
(let ((slow (of-kind 'slow (trace->list (lambda () (do ((i 0 (+ i 1))) ((= i 50))
                                                     (keep (string #\a #\b))))
                                        #:slowest 3))))
  (show (map caddr slow))  ;=> ((keep "ab") (keep "ab") (keep "ab"))
  (show (apply >= (map cadddr slow))))  ;=> #t

(let ((line (car (of-kind 'histogram (trace->list (lambda () (fibo 10)) #:histogram? #t)))))
  (show (list (caddr line) (apply + (map cdr (cdddr line))))))  ;=> (fibo 177)

;; A call that returns twice is counted once, and shown each time.
(define again #f)
(define (choose) (+ 0 (call/cc (lambda (k) (set! again k) 1))))
(define (search) (let ((n (choose))) (if (< n 3) (again (+ n 1)) n)))
(show (counts search #:only 'choose))  ;=> ((1 . choose))
(show (trace->list search #:only 'choose #:returns odd?))
;=> ((call 0 choose) (return 0 1) (call 0 choose) (return 0 3))

;; An escape from the trace ends the calls that it leaves.
(define (fail k) (k 'out))
(define port (open-output-string))
(call/cc (lambda (k) (with-trace (#:slowest 0 #:port port) (fail k))))
(show (and (string-contains (get-output-string port) ";; 1 call did not return") #t))  ;=> #t

;; A predicate may turn its own tracepoint off.
(define trap (add-tracepoint! 'fibo #:returns (lambda (n) (disable-trap! trap) #t)))
(show (fibo 5))  ;=> 5
