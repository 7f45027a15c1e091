;;; A thread that works until a debugger sets `done?`.
(use-modules (ice-9 threads))

(define done? #f)

(define (work)
  (let loop ((rounds 0))
    (if done?
        rounds
        (loop (+ rounds 1)))))  ;work

(define (main job)
  (let ((worker (call-with-new-thread work)))
    (join-thread worker)
    (do () ((thread-exited? worker)) (yield)))
  (error "too much" job)        ;fail
  job)

(main 'sweeping)
