;;; Syntax and macros as objects, over vm/front/expand/syntax_reflection.c.

(define (%place->alist place)
  (map cons '(filename line column) (vector->list place)))

(define (syntax-source syntax)
  (and=> (%syntax:syntax-sourcev syntax) %place->alist))

(define (%rules-transformer rules)
  (lambda (use) (%apply-rules rules use)))

;; `macro` is as a binding holds it.
(define (%transformer-procedure macro)
  (if (procedure? macro) macro (%rules-transformer macro)))

(define (macro-transformer macro)
  (and=> (%macro-contents macro) %transformer-procedure))

(define (macro-binding macro)
  (macro-transformer macro))

(define (macro-type macro)
  (and (macro? macro) (if (%macro-contents macro) 'macro 'core)))

(define %syntax:syntax-local-binding
  (lambda* (identifier #:key resolve-syntax-parameters?)
    (%check 'syntax-local-binding 1 identifier identifier? "an identifier")
    (let ((meaning (%identifier-meaning identifier)))
      (values (car meaning)
              (if (eq? (car meaning) 'macro)
                  (%transformer-procedure (cdr meaning))
                  (cdr meaning))))))

(define (self-evaluating? object)
  (not (or (symbol? object) (pair? object) (null? object))))

;; Whether it is Tree-IL, which nothing is here: `macroexpand` gives plain Scheme.
(define (macroexpanded? object) #f)
