;; Threads take turns by themselves, wherever the program's own code spins.
(use-modules (ice-9 threads) (ice-9 atomic) (srfi srfi-1))

(define (show . items) (write items) (newline))

;; `spin` must not return before another thread has run.
(define (released? spin)
  (let* ((box (make-atomic-box #f))
         (started (make-atomic-box #f))
         (thread (call-with-new-thread
                  (lambda ()
                    (atomic-box-set! started #t)
                    (spin (lambda () (atomic-box-ref box)))
                    'released))))
    (let wait () (unless (atomic-box-ref started) (wait)))
    (atomic-box-set! box #t)
    (join-thread thread)))

(define (ping done?) (unless (done?) (pong done?)))
(define (pong done?) (ping done?))

(show (released? (lambda (done?) (let loop () (unless (done?) (loop)))))
      (released? ping)
      (released? (lambda (done?) (any (lambda (item) (done?)) (circular-list 1)))))
;=> (released released released)

;; A recursion is suspended with all of its frames, and several values pass through a switch.
(define (depth n) (if (= n 0) (begin (yield) 0) (+ 1 (depth (- n 1)))))
(define (both n) (yield) (values n (depth n)))
(show (map (lambda (thread) (call-with-values (lambda () (join-thread thread)) list))
           (map (lambda (n) (begin-thread (both n))) '(1 50 300))))
;=> (((1 1) (50 50) (300 300)))

;; No increment is lost under a mutex or by compare-and-swap, and no entry of a shared table.
(define mutex (make-mutex))
(define total 0)
(define box (make-atomic-box 0))
(define table (make-hash-table))
(define (work id)
  (do ((i 0 (+ i 1))) ((= i 20))
    (with-mutex mutex (let ((old total)) (yield) (set! total (+ old 1))))
    (let retry ((old (atomic-box-ref box)))
      (unless (eq? old (atomic-box-compare-and-swap! box old (+ old 1)))
        (retry (atomic-box-ref box))))
    (hash-set! table (cons id i) #t)))
(for-each join-thread (map (lambda (id) (make-thread work id)) (iota 4)))
(show total (atomic-box-ref box) (hash-count (const #t) table))  ;=> (80 80 80)

;; However a thread is cancelled in the middle of `with-mutex`, it leaves the mutex unlocked.
(define (cancel-after turns)
  (let ((thread (begin-thread (let loop () (with-mutex mutex (depth 1)) (loop)))))
    (do ((i 0 (+ i 1))) ((= i turns)) (yield))
    (cancel-thread thread #t)
    (join-thread thread)
    (mutex-locked? mutex)))
(show (any cancel-after (iota 20)))  ;=> (#f)

;; A continuation stays with its thread, but a delimited one may move.
(define escape #f)
(call/cc (lambda (k) (set! escape k)))
(show (join-thread (begin-thread (catch #t (lambda () (escape 1)) (lambda _ 'refused)))))
;=> (refused)
(define rest (call-with-prompt 'tag (lambda () (+ 1 (abort-to-prompt 'tag))) (lambda (k) k)))
(show (join-thread (begin-thread (rest 41))))  ;=> (42)

;; A thread that waits inside a macro's transformer lets the others run, the main one too.
(define gate (make-mutex))
(define inside (make-atomic-box #f))
(define-syntax gated
  (lambda (form)
    (atomic-box-set! inside #t)
    (with-mutex gate #''expanded)))
(lock-mutex gate)
(define expander (begin-thread (eval '(gated) (current-module))))
(let wait () (unless (atomic-box-ref inside) (yield) (wait)))
(unlock-mutex gate)
(show (join-thread expander))  ;=> (expanded)

;; The program ends with its main thread.
(begin-thread (let loop () (loop)))
(begin-thread (sleep 100000))
(exit 3)
;status 3
