;;; What random programs call. Both Sonde and Guile run this file.

;; Whether the program is one that Guile runs too. If so, it prints no events or texts of errors.
(define portable? #f)

;;; Data and arithmetic.

(define-record-type cell (make-cell a b) cell? (a cell-a set-cell-a!) (b cell-b))
(define shared #f)
(define table #f)
(define bytes #f)
(define text (string #\a #\b #\x3bb #\d))
(define (tame x) (if (and (real? x) (or (inexact? x) (< -1e30 x 1e30)))
                     (if (exact? x) (round x) x)
                     7))
(define (ordered? a b) (and (not (eqv? a b)) (or (zero? a) (< a b))))
(define (either a b) (cond ((negative? a) #f) ((ordered? a b) a) (else (ordered? b 3))))
(define (counts-to? n limit)
  (or (not (< n 3)) (and (< n limit) (< -2 n) (counts-to? (+ n 1) limit))))
(define unwrap
  (let ()
    (define-record-type wrapper (wrap x) wrapper? (x wrapped))
    (lambda (x) (let ((w (if (eqv? x 4) x (wrap x)))) (if (wrapper? w) (wrapped w) w)))))
(define (call f . arguments) (apply f arguments))
(define (natural x) (if (exact-integer? x) (abs x) 17))
(define (log! x) (write x) (display " ") x)

;;; Multiple values.

(define (none) (values))
(define (one a) (values a))
(define (two a b) (values a b))
(define (one-or-two a b) (if (eqv? a b) a (two a b)))
(define (tally . numbers) (log! numbers) (if (null? numbers) 0 (car numbers)))

;;; Floats that do not fit in a word. `moderate` gives a factor that keeps them so.

(define (moderate x) (if (and (real? x) (< -1000 x 1000)) (+ (abs x) 1.0) 3.0))
(define (tiny x) (* (moderate x) 1e-30))
(define (same? a b) (eq? a b))

;;; Control.

(define p (make-parameter 1))
(define fluid (make-fluid 3))
(define q (make-parameter 2 (lambda (x) (values (tame x) 'ignored))))

;; Resuming twice doubles the work that is left, so each run has only so many aborts.
(define aborts-left 0)
(define (yield tag x)
  (set! aborts-left (- aborts-left 1))
  (if (>= aborts-left 0) (abort-to-prompt tag x) x))

(define (resuming tag thunk)
  (call-with-prompt tag thunk (lambda (k x) (resuming tag (lambda () (k (log! x)))))))

;; Programs raise a number where they can continue, and otherwise a list or a throw of one.
(define (payload condition)
  (cond ((number? condition) condition)
        ((pair? condition) (car condition))
        ((memq (exception-kind condition) '(red blue)) (car (exception-args condition)))
        ((eq? (exception-kind condition) 'unbound-variable)  ; The generator is at fault.
         (write (exception-args condition) (current-error-port))
         -1)
        (else -1)))

;; The payload, for a handler that may abort and be resumed. Guile raises its own errors from C, and
;; cannot resume a frame of C, so a portable program hands those on.
(define (handled condition)
  (let ((x (payload condition)))
    (if (and portable? (eqv? x -1)) (raise condition) x)))

;;; Running.

(define (start! seed portable)
  (set! portable? portable)
  (detach-all!)
  (set! shared 0)
  (set! table (vector 1 2.5 3 4))
  (set! bytes (bytevector 1 2 3 4))
  (write (list 'seed seed))
  (newline))

;; Calls `thunk` where every abort, and every raise that can continue, is resumed.
(define (answering thunk)
  (with-exception-handler
   (lambda (condition) (if (number? condition) (log! condition) (raise condition)))
   (lambda () (resuming 'a (lambda () (resuming 'b thunk))))))

(define (report times f . arguments)
  (do ((i 0 (+ i 1))) ((= i times))
    (set! aborts-left 8)
    (log! (guard (e (#t (list 'raised (payload e) (or portable? (error-text e)))))
            (call-with-values (lambda () (answering (lambda () (apply f arguments)))) list))))
  (write (list shared table (bytevector-u8-ref bytes 0) (bytevector-u8-ref bytes 3) (p) (q)
               (or portable? events)))
  (newline))
