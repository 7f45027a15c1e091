;;; A program for clients to attach to. It obeys one word at a time from its input.
(define (fibonacci n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))

(define (cpu-seconds)
  (let ((start (get-internal-run-time)))
    (fibonacci 36)
    (/ (- (get-internal-run-time) start) 1.0 internal-time-units-per-second)))

;; Works until there is more input, and gives the longest time between two rounds.
(define (longest-gap)
  (read-line)
  (let loop ((last (current-jiffy)) (longest 0))
    (fibonacci 15)
    (let ((now (current-jiffy)))
      (if (char-ready?)
          (/ longest 1.0 (jiffies-per-second))
          (loop now (max longest (- now last)))))))

(do ((word (read) (read))) ((eof-object? word))
  (write (case word ((work) (cpu-seconds)) ((watch) (longest-gap)) (else 0)))
  (newline)
  (flush-output-port))
