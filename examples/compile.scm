;; A very small compiler, from assignments to instructions for a stack machine.
;; It is quick on small programs, and docs/scaling.md finds out why it is not on large ones.
;; `sonde examples/compile.scm N` compiles a program of N statements.

(define (variable number)
  (string->symbol (string-append "v" (number->string number))))

;; Makes up statements, each of which defines a variable from two earlier ones.
(define (make-program count)
  (map (lambda (i)
         `(define ,(variable (+ i 1)) (+ ,(variable i) (* 2 ,(variable (quotient i 2))))))
       (iota count)))

;; A scope gives each variable's slot, the newest first.
(define (declare name scope)
  (cons (cons name (+ (cdar scope) 1)) scope))

(define (find-variable name scope)
  (cdr (assq name scope)))

(define (emit expression scope code)
  (cond ((number? expression) (cons `(push ,expression) code))
        ((symbol? expression) (cons `(load ,(find-variable expression scope)) code))
        (else (cons (list (car expression))
                    (emit (caddr expression) scope (emit (cadr expression) scope code))))))

;; Returns the number of instructions.
(define (compile-all count)
  (let next ((statements (make-program count)) (scope '((v0 . 0))) (code '()))
    (if (null? statements)
        (length code)
        (let ((inner (declare (cadar statements) scope)))
          (next (cdr statements)
                inner
                (cons `(store ,(cdar inner)) (emit (caddar statements) scope code)))))))

(when (pair? (cdr (command-line)))
  (format #t "~a instructions~%" (compile-all (string->number (cadr (command-line))))))
