;; Promises. A chain of `delay-force` is forced in constant space: when one promise stands for
;; another, the two come to share one state, a pair of a flag that says whether it is done, and its
;; value or thunk.

(define-syntax delay-force
  (syntax-rules ()
    ((_ expression) (%make-promise (cons #f (lambda () expression))))))

(define-syntax delay
  (syntax-rules ()
    ((_ expression) (delay-force (%make-promise (cons #t (%keep-values expression)))))))

(define %promise (%make-record-type 'promise '(state)))
(define %make-promise (%record-constructor %promise 'make-promise '(state)))
(define %promise-state (%record-accessor %promise 'force 'state))
(define %set-promise-state! (%record-modifier %promise 'force 'state))
(define promise? (%record-predicate %promise 'promise?))

(define (make-promise value)
  (if (promise? value) value (%make-promise (cons #t value))))

(define (force promise)
  (if (promise? promise)
      (let loop ()
        (let ((state (%promise-state promise)))
          (if (car state)
              (%give-values (cdr state))
              (let* ((next (make-promise ((cdr state))))
                     (state (%promise-state promise)))
                ;; The thunk may have forced this same promise; then the first value stays.
                (unless (car state)
                  (set-car! state (car (%promise-state next)))
                  (set-cdr! state (cdr (%promise-state next)))
                  (%set-promise-state! next state))
                (loop)))))
      promise))
