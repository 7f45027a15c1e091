;;; Prompts and composable continuations, as in Guile.
;;;
;;; A prompt is a winder with no thunks, and with a tag and the continuation that it returns to.
;;; A composable continuation is a list of steps, outermost first: one for each winder inside its
;;; prompt, and one for the point of the abort. Each step holds only what was added since the step
;;; before it, so that it can be replayed on top of any caller.

(define (make-prompt-tag . stem)
  (list (if (null? stem) "prompt" (car stem))))

(define %default-prompt-tag (make-prompt-tag))
(define (default-prompt-tag) %default-prompt-tag)

(define (%prompt? winder) (not (%winder winder #:before)))
(define (%prompt-tag prompt) (%winder prompt #:tag))
(define (%prompt-continuation prompt) (%winder prompt #:continuation))

(define (%add-prompt winders handlers parameters tag continuation)
  (cons (vector (%winding-depth winders) #f (%extents winders) handlers parameters tag continuation)
        winders))

;; An abort returns a pair of this and the handler's arguments.
(define %aborted (%abort-marker))

(define (%aborted? result)
  (and (pair? result) (eq? (car result) %aborted)))

(define (call-with-prompt tag thunk handler)
  (%check-procedure 'call-with-prompt 2 thunk)
  (%check-procedure 'call-with-prompt 3 handler)
  (%call-with-prompt tag thunk handler))

;; Gives an abort, or the thunk's values as `%keep-values` would.
(define (%prompt tag thunk)
  (let ((result (%keep-values
                 (call-with-current-continuation
                  (lambda (k)
                    (%set-winders! (%add-prompt (%winders) (%handlers) (%parameters) tag k))
                    (thunk))))))
    (unless (%aborted? result)
      (%set-winders! (cdr (%winders))))
    result))

(define (%call-with-prompt tag thunk handler)
  (let ((result (%keep-values (%prompt tag thunk))))
    (if (%aborted? result)
        (apply handler (cdr result))
        (%give-values result))))

(define (abort-to-prompt tag . arguments)
  (let find ((winders (%winders)) (inside '()))
    (cond ((null? winders)
           (error "abort to an unknown prompt:" tag))
          ((and (%prompt? (car winders)) (eq? (%prompt-tag (car winders)) tag))
           (call-with-current-continuation
            (lambda (here)
              (let ((steps (%steps (car winders) (%prompt-continuation (car winders)) inside here)))
                (%jump (%prompt-continuation (car winders))
                       (cons %aborted (cons (%composable steps) arguments)))))))
          (else
           (find (cdr winders) (cons (car winders) inside))))))

(define (%jump continuation result)
  (%throw continuation result 0))

;;; A step is a vector: new handlers and new bindings, both outermost first; a slice of frames, or
;;; #f for a dynamic-wind; and the winder's thunks or tag, if it stands for a winder.

(define (%handlers-since handlers outer)
  (let collect ((handlers handlers) (added '()))
    (cond ((eq? handlers outer) added)
          ((null? handlers) '())
          (else (collect (cdr handlers) (cons (car handlers) added))))))

(define (%bindings-since parameters outer)
  (let collect ((parameters parameters) (added '()))
    (if (or (eq? parameters outer) (null? parameters))
        added
        (collect (%unbind-parameter parameters)
                 (cons (cons (caar parameters) (cadar parameters)) added)))))

;; `outer` is the last winder seen, and `boundary` the last prompt's continuation.
(define (%steps outer boundary winders here)
  (define (step handlers parameters slice detail)
    (vector (%handlers-since handlers (%winder outer #:handlers))
            (%bindings-since parameters (%winder outer #:parameters))
            slice
            detail))
  (if (null? winders)
      (list (step (%handlers) (%parameters) (%slice-frames here boundary) #f))
      (let* ((winder (car winders))
             (next (if (%prompt? winder) (%prompt-continuation winder) boundary)))
        (cons (step (%winder winder #:handlers)
                    (%winder winder #:parameters)
                    (and (%prompt? winder) (%slice-frames next boundary))
                    (if (%prompt? winder)
                        (%prompt-tag winder)
                        (cons (%winder winder #:before) (%winder winder #:after))))
              (%steps winder next (cdr winders) here)))))

;; The frames of a jump that is under way belong with the place that it is going to, and would be
;; wrong on top of any other caller.
(define (%has-jump? steps)
  (and (pair? steps)
       (or (assq %jumping (vector-ref (car steps) 1)) (%has-jump? (cdr steps)))))

(define (%composable steps)
  (define (composable-continuation . results)
    (when (%has-jump? steps)
      (error "cannot resume a continuation that a dynamic-wind thunk captured during a jump"))
    (call-with-current-continuation
     (lambda (caller)
       (%jump (%replay steps caller (%winders) (%handlers) (%parameters))
              (%keep-values (apply values results))))))
  composable-continuation)

(define (%replay steps base winders handlers parameters)
  (let* ((step (car steps))
         (handlers (append (reverse (vector-ref step 0)) handlers))
         (parameters (fold (lambda (binding bindings)
                             (%bind-parameter (car binding) (cdr binding) bindings))
                           parameters
                           (vector-ref step 1)))
         (slice (vector-ref step 2))
         (detail (vector-ref step 3))
         (base (if slice (%splice-frames slice base winders handlers parameters) base)))
    (if (null? (cdr steps))
        base
        (%replay (cdr steps)
                 base
                 (if slice
                     (%add-prompt winders handlers parameters detail base)
                     (%add-winder winders handlers parameters (car detail) (cdr detail)))
                 handlers
                 parameters))))

;;; Escapes are prompts too, so that they stay right inside a composed continuation.

;; The winders from the innermost prompt with this tag on.
(define (%find-prompt tag winders)
  (cond ((null? winders)
         (error "an escape continuation was called outside its extent"))
        ((and (%prompt? (car winders)) (eq? (%prompt-tag (car winders)) tag))
         winders)
        (else (%find-prompt tag (cdr winders)))))

(define (call-with-escape-continuation procedure)
  (define tag (list 'escape))
  (define (escape . results)
    (%jump (%prompt-continuation (car (%find-prompt tag (%winders)))) (cons %aborted results)))
  (%check-procedure 'call-with-escape-continuation 1 procedure)
  (%call-with-prompt tag (lambda () (procedure escape)) values))

(define call/ec call-with-escape-continuation)

(define-syntax let/ec
  (syntax-rules ()
    ((_ escape body ...)
     (%in-frame (call-with-escape-continuation (lambda (escape) body ...))))))
