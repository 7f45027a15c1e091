;;; Control features that call procedures: winding, exception handlers and parameters.
;;;
;;; Several values travel as one object, so `(let ((result (thunk))) ... result)` keeps them all.
;;; On return, each form takes off what it put on the dynamic state, and restores no saved list,
;;; since a composable continuation may have moved its frame on top of another state.

(define call/cc call-with-current-continuation)

(define (call-with-values producer consumer)
  (%apply-values consumer (producer)))

;;; Winding. A winder is a vector of its depth, its two thunks, and the handlers and parameter
;;; bindings that those run with.

(define-syntax %winder
  (syntax-rules ()
    ((_ winder #:before) (vector-ref winder 1))
    ((_ winder #:after) (vector-ref winder 2))
    ((_ winder #:handlers) (vector-ref winder 3))
    ((_ winder #:parameters) (vector-ref winder 4))))

(define (%winding-depth winders)
  (if (null? winders) 0 (vector-ref (car winders) 0)))

(define (%add-winder winders handlers parameters before after)
  (cons (vector (+ (%winding-depth winders) 1) before after handlers parameters) winders))

(define (dynamic-wind before thunk after)
  (%check-procedure 'dynamic-wind 1 before)
  (%check-procedure 'dynamic-wind 2 thunk)
  (%check-procedure 'dynamic-wind 3 after)
  (before)
  (%set-winders! (%add-winder (%winders) (%handlers) (%parameters) before after))
  (let ((result (thunk)))
    (%set-winders! (cdr (%winders)))
    (after)
    result))

(define (%run-winder winders thunk)
  (let ((winder (car winders)))
    (%set-winders! (cdr winders))
    (%set-handlers! (%winder winder #:handlers))
    (%set-parameters! (%winder winder #:parameters))
    (when thunk
      (thunk))))

;; Whether the innermost extent is one that the present call from C was made in. A continuation of a
;; call that has ended only ends this one, so it neither leaves those extents nor enters them again.
(define (%outer-extent? winders)
  (let search ((outer (%outer-winders)))
    (if (> (%winding-depth outer) (%winding-depth winders))
        (search (cdr outer))
        (eq? outer winders))))

(define (%cross-winder winders thunk)
  (if (%outer-extent? winders)
      (%set-winders! (cdr winders))
      (%run-winder winders thunk)))

;; Leaves and enters extents until the active ones are `target`.
(define (%rewind target)
  (let ((current (%winders)))
    (cond ((eq? current target))
          ((>= (%winding-depth current) (%winding-depth target))
           (%cross-winder current (%winder (car current) #:after))
           (%rewind target))
          (else
           (%rewind (cdr target))
           (%cross-winder target (%winder (car target) #:before))
           (%set-winders! target)))))

(define (%rewind-then target call)
  (%rewind target)
  (apply (car call) (cdr call)))

(define (%unwind-all)
  (when (pair? (%winders))
    (%run-winder (%winders) (%winder (car (%winders)) #:after))
    (%unwind-all)))

;;; Exceptions.

(define (%with-handler handler thunk)
  (%set-handlers! (cons handler (%handlers)))
  (let ((result (thunk)))
    (%set-handlers! (cdr (%handlers)))
    result))

(define (with-exception-handler handler thunk . options)
  (%check-procedure 'with-exception-handler 1 handler)
  (%check-procedure 'with-exception-handler 2 thunk)
  (if (null? options)
      (%with-handler handler thunk)
      (%with-handler-options handler thunk options)))

(define (%call-handler condition)
  (let ((handlers (%handlers)))
    (when (null? handlers)
      (%uncaught condition))
    (%set-handlers! (cdr handlers))
    (let* ((handler (car handlers))
           (result (handler condition)))
      (%set-handlers! (cons handler (%handlers)))
      result)))

(define (raise-continuable condition)
  (%note-raise condition)
  (%call-handler condition))

;; The VM calls this for `raise` and for errors, when there is a handler.
(define (%raise condition)
  (%call-handler condition)
  (%set-handlers! (cdr (%handlers)))
  (error "an exception handler returned from a raise that cannot continue:" condition))

;; The handler finds the way out through a prompt, which is right even if these frames have moved.
;; Its own continuation receives a thunk, and calls that in the place of the raise.
(define (%guard body clauses)
  (define tag (list 'guard))
  (define (handler condition)
    ((call-with-current-continuation
      (lambda (at-raise)
        (define (raise-again)
          (%throw at-raise (lambda () (%call-handler condition))))
        (%throw (%find-prompt tag) (list %aborted condition raise-again))))))
  (%call-with-prompt tag (lambda () (%with-handler handler body)) clauses))

;;; Parameters.

(define make-parameter
  (case-lambda
    ((value) (%make-parameter value #f))
    ((value converter)
     (%check-procedure 'make-parameter 2 converter)
     (%make-parameter (converter value) converter))))

(define (%convert-and-set-parameter! parameter value)
  (%set-parameter! parameter ((%parameter-converter parameter) value)))

(define (%parameterize parameters new-values thunk)
  (let bind ((parameters parameters) (new-values new-values) (bindings (%parameters)))
    (if (null? parameters)
        (%set-parameters! bindings)
        (let* ((converter (%parameter-converter (car parameters)))
               (value (if converter (converter (car new-values)) (car new-values))))
          (bind (cdr parameters)
                (cdr new-values)
                (%bind-parameter (car parameters) value bindings)))))
  (let ((result (thunk)))
    (do ((left parameters (cdr left)))
        ((null? left) result)
      (%set-parameters! (%unbind-parameter (%parameters))))))
