;;; A record type's procedures are done in place, and yet may be redefined, assigned and observed.
(use-modules (sonde hooks))
(define (show x) (write x) (newline))
(define (redefine! form) (eval form (interaction-environment)))
(define (outcome thunk) (guard (e (#t (error-object-message e))) (thunk)))
(define (warm thunk) (do ((i 0 (+ i 1))) ((= i 300) (thunk)) (thunk)))

;; Each check is made in a procedure that is hot, and in one that is still interpreted.
(define-record-type point (make-point x y) point? (x point-x set-point-x!) (y point-y))
(define (hot p) (if (point? p) (begin (set-point-x! p (+ (point-x p) 1)) (point-y p)) 'no))
(define (cold p) (if (point? p) (begin (set-point-x! p (+ (point-x p) 1)) (point-y p)) 'no))
(define (check p) (show (list (outcome (lambda () (hot p))) (outcome (lambda () (cold p))))))
(define (heat p) (warm (lambda () (hot p))))
(define old (make-point 1 2))
(heat old)
(check old) ;=> (2 2)

;; The fields change places.
(define-record-type point (make-point x y) point? (y point-y) (x point-x set-point-x!))
(define new (make-point 3 4))
(check old) ;=> (no no)
(check new) ;=> (4 4)
(show (point-x new)) ;=> 5

;; One name becomes another kind of record procedure, a primitive, a closure, and no procedure.
(define accessor point-y)
(define (check-after form)
  (heat new)
  (redefine! form)
  (check new)
  (redefine! '(define point-y accessor)))
(check-after '(define point-y point?)) ;=> (#t #t)
(check-after '(define point-y pair?)) ;=> (#f #f)
(check-after '(define (point-y p) 'closure)) ;=> (closure closure)
(check-after '(define point-y 5))
;=> ("expected a procedure to call, got" "expected a procedure to call, got")
(check-after '(set! point-y not)) ;=> (#f #f)

;; A hook sees every call, and a running loop sees a new type.
(heat new)
(define calls 0)
(define hook
  (attach-hook 'apply (lambda (frame) (set! calls (+ calls 1))) #:only (list point? point-x)))
(check new) ;=> (4 4)
(detach-hook hook)
(show calls) ;=> 4
(show (do ((i 0 (+ i 1)) (count 0 (if (point? new) (+ count 1) count))) ((= i 2000) count)
        (when (= i 1500) (redefine! '(define-record-type point (make-point) point?)))))
;=> 1500

;; Types from one definition share no procedure, even at a call that has met only one of them.
(define (make-type)
  (define-record-type box (box value) box? (value unbox))
  (list box box? unbox))
(define (through procedure x) (procedure x))
(define (kept procedure x) (list (procedure x)))
(let* ((one (make-type)) (other (make-type)) (boxed ((car one) 'in)))
  (show (warm (lambda () (list (through (caddr one) boxed) (kept (cadr one) boxed)))))
  (show (list (outcome (lambda () (through (caddr other) boxed))) (kept (cadr other) boxed))))
;=> (in (#t))
;=> ("expected a record of type box as argument 1, got" (#f))
