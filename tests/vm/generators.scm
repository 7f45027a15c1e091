;; A generator that yields from deep in a recursion copies only the frames that are new.
;modes default off eager
(define (show x) (write x) (newline))
(define tag (make-prompt-tag))
(define (yield value) (abort-to-prompt tag value))

;; It yields on the way down and on the way up.
(define (walk n)
  (if (= n 0)
      (yield 'bottom)
      (let* ((mine (list n)) (below (begin (yield n) (walk (- n 1)))))
        (yield (- n))
        (+ below (car mine)))))

;; Resumes with `answer` until the walk ends or `stop?` holds. Gives the result or the continuation.
(define (drive k answer stop?)
  (call-with-prompt tag
    (lambda () (k answer))
    (lambda (k value) (if (stop? value) k (drive k answer stop?)))))
(define (start depth) (lambda (ignored) (walk depth)))
(define (never value) #f)

(define (bytes-a-level depth)
  (define (allocated) (assq-ref (gc-stats) 'heap-total-allocated))
  (let ((before (allocated)))
    (drive (start depth) 0 never)
    (quotient (- (allocated) before) depth)))
(show (< (bytes-a-level 20000) (* 3 (bytes-a-level 500)))) ;=> #t

;; Continuations that share frames are each resumed many times, on top of other frames.
(define at-bottom (drive (start 1000) 0 symbol?))
(define half-way (drive at-bottom 7 (lambda (value) (eqv? value -500))))
(gc)
(define (beneath depth thunk) (if (= depth 0) (thunk) (+ 1 (beneath (- depth 1) thunk))))
(show (list (drive at-bottom 0 never)
            (beneath 300 (lambda () (drive at-bottom 1 never)))
            (drive half-way 0 never)
            (beneath 3 (lambda () (drive half-way 0 never)))))
;=> (500500 500801 500507 500510)

;; Shared frames are in backtraces, and can be captured by call/cc.
(define (deep n thunk) (if (= n 0) ((yield thunk)) (+ 1 (deep (- n 1) thunk))))
(define waiting (drive (lambda (ignored) (deep 1000 #f)) 0 not))
(show (> (waiting (lambda () (stack-length (make-stack #t)))) 2000)) ;=> #t
(show (let ((again #f) (results '()))
        (let ((result (waiting (lambda () (call/cc (lambda (k) (set! again k) 0))))))
          (set! results (cons result results))
          (if (< (length results) 3) (again (length results)) results))))
;=> (1002 1001 1000)
