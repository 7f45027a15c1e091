;;; The Scheme half of the profiler.

;; Runs a profiled thunk, as often as #:loop says. The values are those of the last time.
(define (%repeat-call times thunk)
  (do ((left times (- left 1)))
      ((= left 1) (thunk))
    (thunk)))

;; The same, with a frame that stays, to be a profile's boundary.
(define (%repeat-above times thunk)
  (%in-frame (%repeat-call times thunk)))

;; The profile holds what runs above this procedure's frame.
(define (%profile-boundary run times thunk)
  (%values-then (%repeat-call times thunk)
    (%profile-finish run)))

;; No C frame stands between the thunk and its caller, so handlers and continuations cross freely.
(define (%run-profiled run times thunk)
  (dynamic-wind (lambda () #f)
                (lambda () (%profile-boundary run times thunk))
                (lambda () (%profile-finish run))))

(define-syntax with-profile
  (syntax-rules ()
    ((_ (option ...) body1 body ...)
     (%in-frame (call-with-profile (lambda () body1 body ...) option ...)))))

(define-syntax with-zone
  (syntax-rules ()
    ((_ name body1 body ...)
     (begin (%enter-zone name)
            (%values-then (let () body1 body ...)
              (%leave-zone))))))

;; As text, a query has places for its errors to point at.
(define (%profile:profile-query profile query)
  (%check 'profile-query 1 profile profile? "a profile")
  (%run-query profile (call-with-output-string (lambda (port) (write query port)))))

;;; Profiling at several sizes; see profiler/scale/scale.h.

;; Calls procedure with size, so many times, and gives that number.
(define (%repeat-at-size procedure size times)
  (do ((left times (- left 1)))
      ((= left 0) times)
    (procedure size)))

;; The same, until there has been time for samples. The clock is read once for a batch of calls.
(define (%repeat-for-samples procedure size)
  (let ((end (+ (get-internal-run-time) 250000000)))
    (let more ((done (%repeat-at-size procedure size 1)))
      (if (< (get-internal-run-time) end)
          (more (+ done (%repeat-at-size procedure size (+ 1 (quotient done 4)))))
          done))))

;; Gives a list of the size, the number of rounds and their profile.
(define (%profile-at-size procedure size times hz)
  (let ((rounds (call-with-profile (lambda ()
                                     (if times
                                         (%repeat-at-size procedure size times)
                                         (%repeat-for-samples procedure size)))
                                   #:hz hz #:count-loops? #t #:report? #f)))
    (list size rounds (last-profile))))

;; `times` is what #:loop gave, or #f. With #f the program is warmed up first, or the smallest size
;; would pay for compiling it.
(define (%run-at-sizes procedure sizes times hz options)
  (%scale-report
   (dynamic-wind
    (lambda () (%hold-count-probes #t))
    (lambda ()
      (unless times (%repeat-for-samples procedure (car sizes)))
      (let next ((sizes sizes) (runs '()))
        (if (null? sizes)
            (reverse runs)
            (next (cdr sizes) (cons (%profile-at-size procedure (car sizes) times hz) runs)))))
    (lambda () (%hold-count-probes #f)))
   options))
