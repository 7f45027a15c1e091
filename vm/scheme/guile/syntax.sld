;;; Guile's modules of syntax.

(define-library (ice-9 match)
  (export match match-lambda match-lambda* match-let match-let* match-letrec)
  (begin
    (define-syntax match
      (syntax-rules ()
        ((_ value clause ...) (%match value clause ...))))

    (define-syntax match-lambda
      (syntax-rules ()
        ((_ clause ...) (%user-lambda (value) (%match value clause ...)))))

    (define-syntax match-lambda*
      (syntax-rules ()
        ((_ clause ...) (%user-lambda values (%match values clause ...)))))

    (define-syntax match-let*
      (syntax-rules ()
        ((_ () body ...) (let () body ...))
        ((_ ((pattern value) more ...) body ...)
         (%match value (pattern (match-let* (more ...) body ...))))))

    ;; Gives each value a temporary. `head` is (let) or (let name).
    (define-syntax hold-values
      (syntax-rules ()
        ((_ (head ...) () ((pattern temporary value) ...) body)
         (head ... ((temporary value) ...) (match-let* ((pattern temporary) ...) . body)))
        ((_ head ((pattern value) more ...) (held ...) body)
         (hold-values head (more ...) (held ... (pattern temporary value)) body))))

    (define-syntax match-let
      (syntax-rules ()
        ((_ ((pattern value) ...) body ...)
         (hold-values (let) ((pattern value) ...) () (body ...)))
        ((_ name ((pattern value) ...) body ...)
         (hold-values (let name) ((pattern value) ...) () (body ...)))))

    (define-syntax match-letrec
      (syntax-rules ()
        ((_ ((pattern value) ...) first body ...)
         (%match-letrec #(pattern ...) (vector value ...) first body ...))))))

(define-library (ice-9 optargs)
  (export lambda* define* define*-public let-keywords let-keywords*
          let-optional* (rename let-optional* let-optional)
          (rename defmacro defmacro*) (rename defmacro-public defmacro*-public))
  (begin
    (define-syntax let-optional*
      (syntax-rules ()
        ((_ arguments (binding ...) body ...)
         (let-optional* arguments (binding ... . ignored) body ...))
        ((_ arguments bindings body ...)
         (apply (lambda* (#:optional . bindings) body ...) arguments))))

    (define-syntax let-keywords*
      (syntax-rules ()
        ((_ arguments #f (binding ...) body ...)
         (apply (lambda* (#:key binding ...) body ...) arguments))
        ((_ arguments #t (binding ...) body ...)
         (apply (lambda* (#:key binding ... #:allow-other-keys) body ...) arguments))))

    ;; Makes each default a thunk outside the form, where it sees none of the variables.
    (define-syntax lift-defaults
      (syntax-rules ()
        ((_ (head ...) () done body)
         (head ... done . body))
        ((_ head ((name default) . more) (done ...) body)
         (let ((thunk (lambda () default)))
           (lift-defaults head more (done ... (name (thunk))) body)))
        ((_ head (name . more) (done ...) body)
         (lift-defaults head more (done ... name) body))))

    (define-syntax let-keywords
      (syntax-rules ()
        ((_ arguments allow-others? bindings . body)
         (lift-defaults (let-keywords* arguments allow-others?) bindings () body))))))

(define-library (system syntax)
  (export %syntax:syntax? %syntax:syntax-local-binding %syntax:syntax-module
          %syntax:syntax-locally-bound-identifiers syntax-session-id %syntax:syntax-sourcev)
  (begin
    (define session (number->string (random (expt 2 128) (random-state-from-platform)) 36))
    (define (syntax-session-id) session)))
