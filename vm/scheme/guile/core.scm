;;; Guile's small procedures on any object, and on procedures.

(define *unspecified* (if #f #f))
(define (unspecified? object) (eq? object *unspecified*))
(define (->bool object) (and object #t))
(define (nil? object) (or (not object) (null? object)))

;;; Procedures.

(define (identity object) object)
(define (noop . arguments) (and (pair? arguments) (car arguments)))
(define (thunk? object) (and (procedure? object) (= (car (procedure-minimum-arity object)) 0)))
(define (and=> value procedure) (and value (procedure value)))

(define (const . results)
  (let ((result (%keep-values (apply values results))))
    (lambda arguments (%give-values result))))

(define (negate predicate)
  (%check-procedure 'negate 1 predicate)
  (case-lambda
    ((argument) (not (predicate argument)))
    (arguments (not (apply predicate arguments)))))

(define (compose first . others)
  (%check-each 'compose 1 (cons first others) procedure? "a procedure")
  (fold (lambda (inner outer)
          (case-lambda
            ((argument) (%apply-values outer (%keep-values (inner argument))))
            (arguments (%apply-values outer (%keep-values (apply inner arguments))))))
        first
        others))

(define (abort-to-prompt* tag arguments) (apply abort-to-prompt tag arguments))

;; The thunk returns once, whatever it does: an error is shown, and then the result is #f.
(define (with-continuation-barrier thunk)
  (%check-procedure 'with-continuation-barrier 1 thunk)
  (let ((entered? #f))
    (dynamic-wind
      (lambda ()
        (when entered?
          (%fail 'with-continuation-barrier "a continuation would cross the barrier"))
        (set! entered? #t))
      (lambda ()
        (catch #t
          thunk
          (lambda (key . arguments)
            (when (eq? key 'quit)
              (apply throw key arguments))
            (print-exception (current-error-port) #f key arguments)
            #f)))
      (lambda () #f))))
