;;; A thread that works until a debugger sets `done?`.
(use-modules (ice-9 threads))

(define done? #f)

(define (work)
  (let loop ((rounds 0))
    (if done?
        rounds
        (loop (+ rounds 1)))))  ;work

(define (main job)
  (join-thread (call-with-new-thread work))
  (error "too much" job)        ;fail
  job)

(main 'sweeping)
