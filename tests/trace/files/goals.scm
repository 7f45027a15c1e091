;; Macros whose templates make procedures.
(define-syntax suspend
  (syntax-rules ()
    ((_ body) (lambda () body))))

(define-syntax goal
  (syntax-rules ()
    ((_ (state) body) (lambda (state) ((suspend body))))))

(define-syntax define-goal
  (syntax-rules ()
    ((_ (name state) body) (define (name) (goal (state) body)))))

(define-syntax twice
  (lambda (form)
    (syntax-case form ()
      ((_ body) #'(let ((again (lambda () body))) (again) (again))))))
