;;; Guile's libraries for control and exceptions.

(define-library (ice-9 control)
  (export call-with-prompt abort-to-prompt make-prompt-tag default-prompt-tag
          call-with-escape-continuation call/ec let/ec (rename let/ec let-escape-continuation)
          % abort reset shift reset* shift* suspendable-continuation?)
  (begin
    (define (suspendable-continuation? tag)
      (let next ((winders (%winders)))
        (and (not (eq? winders (%outer-winders)))
             (or (and (%prompt? (car winders)) (eq? (%prompt-tag (car winders)) tag))
                 (next (cdr winders))))))

    ;; The procedure that was passed to `abort` gets the continuation, under a new prompt.
    (define (default-handler continuation procedure)
      (% (procedure continuation)))

    (define-syntax %
      (syntax-rules ()
        ((_ expression) (% expression default-handler))
        ((_ expression handler) (% (default-prompt-tag) expression handler))
        ((_ tag expression handler) (call-with-prompt tag (lambda () expression) handler))))

    (define (abort . arguments)
      (apply abort-to-prompt (default-prompt-tag) arguments))

    (define (reset* thunk)
      (call-with-prompt (default-prompt-tag) thunk default-handler))

    (define (shift* procedure)
      (abort (lambda (continuation)
               (procedure (lambda results (reset* (lambda () (apply continuation results))))))))

    (define-syntax reset
      (syntax-rules ()
        ((_ body ...) (reset* (lambda () body ...)))))

    (define-syntax shift
      (syntax-rules ()
        ((_ continuation body ...) (shift* (lambda (continuation) body ...)))))))

(define-library (ice-9 receive)
  (export receive)
  (import (srfi 8)))

(define-library (ice-9 and-let-star)
  (import (srfi 2)))

(define-library (ice-9 exceptions)
  (export with-exception-handler raise-exception raise-continuable guard
          exception? exception-kind exception-args make-exception simple-exceptions
          exception-type? make-exception-type define-exception-type exception-predicate
          exception-accessor &exception
          &error make-error error?
          &quit-exception make-quit-exception quit-exception?
          &non-continuable make-non-continuable-error non-continuable-error?
          &warning make-warning warning?
          &programming-error make-programming-error programming-error?
          (rename %&external-error &external-error) make-external-error external-error?
          (rename %&assertion-failure &assertion-failure) make-assertion-failure assertion-failure?
          (rename %&undefined-variable &undefined-variable) make-undefined-variable-error
          undefined-variable-error?
          (rename %&lexical &lexical) make-lexical-error lexical-error?
          (rename %&syntax &syntax) make-syntax-error syntax-error? syntax-error-form
          syntax-error-subform
          (rename %&restriction &implementation-restriction) make-implementation-restriction-error
          implementation-restriction-error?
          (rename %&message &message) make-exception-with-message exception-with-message?
          exception-message
          (rename %&irritants &irritants) make-exception-with-irritants exception-with-irritants?
          exception-irritants
          (rename %&origin &origin) make-exception-with-origin exception-with-origin?
          exception-origin)
  (begin
    (define-syntax define-procedures
      (syntax-rules ()
        ((_ type constructor predicate (field accessor) ...)
         (begin
           (define constructor (%exception-constructor 'constructor type))
           (define predicate (exception-predicate type))
           (define accessor (%exception-field 'accessor type 'field))
           ...))))

    (define-syntax define-exception-type
      (syntax-rules ()
        ((_ type parent constructor predicate (field accessor) ...)
         (begin
           (define type (make-exception-type 'type parent '(field ...)))
           (define-procedures type constructor predicate (field accessor) ...)))))

    (define-exception-type &warning &exception make-warning warning?)
    (define-procedures &error make-error error?)
    (define-procedures &quit-exception make-quit-exception quit-exception?)
    (define-procedures &non-continuable make-non-continuable-error non-continuable-error?)
    (define-procedures &programming-error make-programming-error programming-error?)
    (define-procedures %&external-error make-external-error external-error?)
    (define-procedures %&assertion-failure make-assertion-failure assertion-failure?)
    (define-procedures %&undefined-variable make-undefined-variable-error undefined-variable-error?)
    (define-procedures %&lexical make-lexical-error lexical-error?)
    (define-procedures %&syntax make-syntax-error syntax-error?
      (form syntax-error-form)
      (subform syntax-error-subform))
    (define-procedures %&restriction make-implementation-restriction-error
      implementation-restriction-error?)
    (define-procedures %&message make-exception-with-message exception-with-message?
      (message exception-message))
    (define-procedures %&irritants make-exception-with-irritants exception-with-irritants?
      (irritants exception-irritants))
    (define-procedures %&origin make-exception-with-origin exception-with-origin?
      (origin exception-origin))))
