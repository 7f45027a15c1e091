;;; Runs a program under the sampler while hooks come and go. See bench/driver/soak.py.
(define-library (soak)
  (export soak)
  (import (scheme base) (scheme write) (only (guile) random seed->random-state)
          (sonde hooks) (sonde profile))
  (begin
    (define events '(push-frame apply return pop-frame next-instruction))
    (define most-hooks 4)
    (define most-events 2000)

    ;; Writes a line with MAIN's answer, and one with the counts of samples and of hooks.
    (define (soak main names seed)
      (define state (seed->random-state seed))
      (define (any-of items) (list-ref items (random (length items) state)))
      (define hooks '())
      (define attached 0)
      (define events-left 0)

      (define (handle frame)
        (frame-arguments frame)
        (frame-previous frame)
        (set! events-left (- events-left 1))
        (when (= events-left 0)
          (replace-hooks!)))

      (define (attach! event . options)
        (set! attached (+ attached 1))
        (set! hooks (cons (apply attach-hook event handle options) hooks)))

      ;; Once only idle procedures are hooked, the rest of the run goes at full speed.
      (define (replace-hooks!)
        (for-each detach-hook hooks)
        (set! hooks '())
        (set! events-left (+ 1 (random most-events state)))
        (unless (= 0 (random 16 state))
          (attach! 'apply))
        (do ((count (random most-hooks state) (- count 1))) ((< count 0))
          (attach! (any-of events) #:only (any-of names))))

      (replace-hooks!)
      (let ((answer (call-with-profile main #:hz 10000 #:report? #f)))
        (for-each detach-hook hooks)
        (write answer)
        (newline)
        (write (cdr (assq 'samples (profile-totals (last-profile)))))
        (write-char #\space)
        (write attached)
        (newline)))))
