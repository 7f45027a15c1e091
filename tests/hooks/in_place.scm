;; A handler runs on top of the program's frames, which stay where they are unless it needs them.
;modes default off eager
(use-modules (sonde hooks))
(define (show x) (write x) (newline))
(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1)))))
(define (with-hook handler procedure thunk)
  (let* ((hook (attach-hook 'apply handler #:only procedure))
         (result (guard (e (#t e)) (thunk))))
    (detach-hook hook)
    result))

;; A handler that does not read its frame costs no allocation: under a byte for each event.
(define (allocated) (assq-ref (gc-stats) 'heap-total-allocated))
(show (with-hook (lambda (frame) #t) depth
                 (lambda ()
                   (depth 2000)
                   (let ((before (allocated)))
                     (depth 50000)
                     (< (- (allocated) before) 50000)))))
;=> #t

;; One that collects, captures, or jumps to a continuation of an earlier event.
(define earlier #f)
(define (at-100 action) (lambda (frame) (when (= 0 (modulo (car (frame-arguments frame)) 100)) (action))))
(define (deep) (depth 300))
(show (with-hook (at-100 gc) depth deep)) ;=> 300
(show (with-hook (at-100 (lambda () (call/cc values))) depth deep)) ;=> 300
(show (with-hook (at-100 (lambda () (if earlier (earlier #f) (call/cc (lambda (k) (set! earlier k))))))
                 depth deep))
;=> 300
(show (with-hook (at-100 (lambda () (raise 'out))) depth deep)) ;=> out

;; The arguments are read late, and are still the call's, however many it has.
(define (many . arguments) arguments)
(define (seen-arguments count)
  (let* ((seen #f)
         (given (map list (iota count)))
         (result (with-hook (lambda (frame) (gc) (set! seen (frame-arguments frame)))
                            many (lambda () (apply many given)))))
    (and (equal? seen given) (equal? result given))))
(show (map seen-arguments '(0 6 7 8 9 40))) ;=> (#t #t #t #t #t #t)
