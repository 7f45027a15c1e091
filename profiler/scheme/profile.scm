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
