;; When no thread can go on, the main one gets an error that names the cycle.
(use-modules (ice-9 threads))

(define (report thunk)
  (catch #t thunk (lambda (key who message arguments . _)
                    (apply format #t message arguments)
                    (newline))))

(define lonely (make-condition-variable))
(define guard (make-mutex))
(report (lambda () (with-mutex guard (wait-condition-variable lonely guard))))
;=> deadlock: thread 1 (main) at deadlock.scm:11:1 waits for condition variable <*> (deadlock.scm:9:16)
(display (mutex-locked? guard))  ;=> #f
(newline)

(define left (make-mutex))
(define right (make-mutex))
(define (cross)
  (with-mutex right
    (lock-mutex left)
    'crossed))
(lock-mutex left)
(define thread (call-with-new-thread cross))
(let wait () (unless (mutex-locked? right) (yield) (wait)))
(report (lambda () (join-thread thread)))
;=> deadlock: <*>thread 2 (cross) at deadlock.scm:20:5 waits for mutex <*> (deadlock.scm:16:14), held by thread 1<*>

;; The others are left as they were.
(unlock-mutex left)
(display (join-thread thread))  ;=> crossed
(newline)
