;;; Control features that call procedures: winding, exception handlers and parameters.
;;;
;;; On return, each form takes off what it put on the dynamic state, and restores no saved list,
;;; since a composable continuation may have moved its frame on top of another state.

(define call/cc call-with-current-continuation)

;;; Several values. `%keep-values` makes one object of an expression's results, however many, and
;;; `%give-values` returns them again.

(define (call-with-values producer consumer)
  (%apply-values consumer (%keep-values (producer))))

;; The values of the first expression, once the others have run.
(define-syntax %values-then
  (syntax-rules ()
    ((_ expression afterwards ...)
     (let ((result (%keep-values expression)))
       afterwards ...
       (%give-values result)))))

;; Makes a call that is not a tail call, so that its caller stays in profiles and backtraces.
(define-syntax %in-frame
  (syntax-rules ()
    ((_ call) (%values-then call))))

;;; Winding. A winder is a vector that stands for a dynamic-wind, or for a prompt; see prompts.scm.
;;; It has the handlers and parameter bindings that were in force when it was made. The depth counts
;;; dynamic-winds alone, and a prompt links to the nearest one, so a jump crosses any number of
;;; prompts in constant time.

(define-syntax %winder
  (syntax-rules ()
    ((_ winder #:depth) (vector-ref winder 0))
    ((_ winder #:before) (vector-ref winder 1)) ; #f for a prompt.
    ((_ winder #:after) (vector-ref winder 2))
    ((_ prompt #:extents) (vector-ref prompt 2))
    ((_ winder #:handlers) (vector-ref winder 3))
    ((_ winder #:parameters) (vector-ref winder 4))
    ((_ prompt #:tag) (vector-ref prompt 5))
    ((_ prompt #:continuation) (vector-ref prompt 6))))

(define (%winding-depth winders)
  (if (null? winders) 0 (%winder (car winders) #:depth)))

;; The winders from the innermost dynamic-wind on.
(define (%extents winders)
  (if (or (null? winders) (%winder (car winders) #:before))
      winders
      (%winder (car winders) #:extents)))

(define (%add-winder winders handlers parameters before after)
  (cons (vector (+ (%winding-depth winders) 1) before after handlers parameters) winders))

(define (dynamic-wind before thunk after)
  (%check-procedure 'dynamic-wind 1 before)
  (%check-procedure 'dynamic-wind 2 thunk)
  (%check-procedure 'dynamic-wind 3 after)
  (before)
  (%set-winders! (%add-winder (%winders) (%handlers) (%parameters) before after))
  (%values-then (thunk)
    (%set-winders! (cdr (%winders)))
    (after)))

;; Bound, as if it were a parameter, while a jump runs a winder's thunk.
(define %jumping (list 'jumping))

(define (%run-winder extents thunk)
  (let ((winder (car extents)))
    (%set-winders! (cdr extents))
    (%set-handlers! (%winder winder #:handlers))
    (%set-parameters! (%bind-parameter %jumping #t (%winder winder #:parameters)))
    (thunk)))

;; Whether the innermost extent is one that the present call from C was made in. A continuation of a
;; call that has ended only ends this one, so it neither leaves those extents nor enters them again.
(define (%outer-extent? extents)
  (let search ((outer (%extents (%outer-winders))))
    (if (> (%winding-depth outer) (%winding-depth extents))
        (search (%extents (cdr outer)))
        (eq? outer extents))))

(define (%cross-winder extents thunk)
  (if (%outer-extent? extents)
      (%set-winders! (cdr extents))
      (%run-winder extents thunk)))

;; Leaves and enters extents until the active winders are `target`.
(define (%rewind target)
  (let ((current (%extents (%winders)))
        (wanted (%extents target)))
    (cond ((eq? current wanted)
           (%set-winders! target))
          ((>= (%winding-depth current) (%winding-depth wanted))
           (%cross-winder current (%winder (car current) #:after))
           (%rewind target))
          (else
           (%rewind (cdr wanted))
           (%cross-winder wanted (%winder (car wanted) #:before))
           (%set-winders! target)))))

(define (%rewind-then target call)
  (%rewind target)
  (apply (car call) (cdr call)))

(define (%unwind-all)
  (let ((extents (%extents (%winders))))
    (cond ((null? extents)
           (%set-winders! '()))
          (else
           (%run-winder extents (%winder (car extents) #:after))
           (%unwind-all)))))

;; The VM calls this at a safepoint, so that a thread makes a call there and then goes on.
(define (%interject call resumption)
  (apply (car call) (cdr call))
  (%resume resumption))

;;; Exceptions. The list of handlers only grows and shrinks at its front, so that any part of it can
;;; be replayed. To hide a handler from itself, its caller adds a mask, which is a vector: the
;;; handlers that stay in force, the winders at the raise, and those among them in which the handlers
;;; can have their prompts. The last spares each `guard` the prompts of those that have declined.

(define-syntax %mask
  (syntax-rules ()
    ((_ mask #:handlers) (vector-ref mask 0))
    ((_ mask #:winders) (vector-ref mask 1))
    ((_ mask #:unsearched) (vector-ref mask 2))))

(define (%with-handler handler thunk)
  (%set-handlers! (cons handler (%handlers)))
  (%values-then (thunk)
    (%set-handlers! (cdr (%handlers)))))

(define (with-exception-handler handler thunk . options)
  (%check-procedure 'with-exception-handler 1 handler)
  (%check-procedure 'with-exception-handler 2 thunk)
  (if (null? options)
      (%with-handler handler thunk)
      (%with-handler-options handler thunk options)))

(define (%unsearched-winders)
  (let ((top (and (pair? (%handlers)) (car (%handlers)))))
    (if (and (vector? top) (eq? (%mask top #:winders) (%winders)))
        (%mask top #:unsearched)
        (%winders))))

;; Gives the innermost handler that is in force, and masks it.
(define (%take-handler condition unsearched)
  (let find ((handlers (%handlers)))
    (cond ((null? handlers)
           (%uncaught condition))
          ((vector? (car handlers))
           (find (%mask (car handlers) #:handlers)))
          (else
           (%set-handlers! (cons (vector (cdr handlers) (%winders) unsearched) (%handlers)))
           (car handlers)))))

(define (%call-handler-beyond condition unsearched)
  (%values-then ((%take-handler condition unsearched) condition)
    (%set-handlers! (cdr (%handlers)))))

(define (%call-handler condition)
  (%call-handler-beyond condition (%unsearched-winders)))

(define (raise-continuable condition)
  (%note-raise condition)
  (%call-handler condition))

(define %handler-returned "an exception handler returned from a raise that cannot continue:")

;; The VM calls this for `raise` and for errors, when there is a handler.
(define (%raise condition)
  ((%take-handler condition (%unsearched-winders)) condition)
  (error %handler-returned condition))

;; Gives the body's values; or an abort, with the condition and a thunk that raises it again.
;;
;; The handler finds the way out through a prompt, which is right even if these frames have moved.
;; Its own continuation receives a thunk, and calls that in the place of the raise.
(define (%guard body)
  (define tag (list 'guard))
  (define (handler condition)
    ((call-with-current-continuation
      (lambda (at-raise)
        (define winders (%find-prompt tag (%unsearched-winders)))
        (define (raise-again)
          (%throw at-raise (lambda () (%call-handler-beyond condition (cdr winders)))))
        (%throw (%winder (car winders) #:continuation) (list %aborted condition raise-again))))))
  (%prompt tag (lambda () (%with-handler handler body))))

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
  (%call-then-unbind thunk parameters))

;; Takes off as many bindings as the list has items.
(define (%call-then-unbind thunk bound)
  (%values-then (thunk)
    (do ((left bound (cdr left)))
        ((null? left))
      (%set-parameters! (%unbind-parameter (%parameters))))))
