;;; Guile's everyday syntax, where it is a thin layer over the expander's own forms.

(define-syntax λ
  (syntax-rules ()
    ((_ parameters first body ...) (%user-lambda parameters first body ...))))

(define-syntax define*
  (syntax-rules ()
    ((_ (name . parameters) first body ...) (define name (%user-lambda parameters first body ...)))
    ((_ name value) (define name value))))

(define-syntax define*-public
  (syntax-rules ()
    ((_ (name . parameters) body ...)
     (begin (define* (name . parameters) body ...) (export name)))))

;; An ordinary procedure, so that traces and profiles have it.
(define-syntax define-inlinable
  (syntax-rules ()
    ((_ (name parameter ...) body ...) (define (name parameter ...) body ...))))

;;; Macros.

(define-syntax define-syntax-rule
  (syntax-rules ()
    ((_ (name . pattern) template)
     (define-syntax name (syntax-rules () ((_ . pattern) template))))
    ((_ (name . pattern) docstring template)
     (define-syntax name (syntax-rules () docstring ((_ . pattern) template))))))

(define-syntax define-syntax-parameter
  (syntax-rules ()
    ((_ name transformer) (define-syntax name transformer))))

(define-syntax with-syntax
  (syntax-rules ()
    ((_ ((pattern value) ...) first body ...)
     (syntax-case (list value ...) () ((pattern ...) (let () first body ...))))))

(define-syntax identifier-syntax
  (syntax-rules (set!)
    ((_ template)
     (lambda (use)
       (syntax-case use ()
         ((_ . operands) #'(template . operands))
         (_ #'template))))
    ((_ (name template) ((set! target value) assignment))
     (make-variable-transformer
      (lambda (use)
        (syntax-case use (set!)
          ((set! target value) #'assignment)
          ((name . operands) #'(template . operands))
          (name #'template)))))))

(define (%datum-transformer procedure)
  (lambda (use)
    (syntax-case use ()
      ((_ operand ...) (datum->syntax use (apply procedure (syntax->datum #'(operand ...))))))))

(define-syntax define-macro
  (syntax-rules ()
    ((_ (name . parameters) body ...) (define-macro name (%user-lambda parameters body ...)))
    ((_ name docstring procedure) (define-macro name procedure))
    ((_ name procedure) (define-syntax name (let ((name procedure)) (%datum-transformer name))))))

(define-syntax defmacro
  (syntax-rules ()
    ((_ name parameters body ...) (define-macro (name . parameters) body ...))))

(define-syntax defmacro-public
  (syntax-rules ()
    ((_ name parameters body ...) (begin (defmacro name parameters body ...) (export name)))))

;;; What `while` and `cond` call.

(define (%with-break loop)
  (call-with-escape-continuation
   (lambda (escape)
     (define (break . results)
       (if (null? results) (escape #t) (apply escape results)))
     (loop break))))

;; The loop gives #f when its test fails.
(define (%with-continue loop)
  (and (call-with-escape-continuation
        (lambda (escape)
          (define (continue) (escape #t))
          (loop continue)))
       (%with-continue loop)))

;;; What `match` calls.

(define (%match-error value)
  (throw 'match-error "match" "no matching pattern" value))

(define (%search-head tree)
  (and (pair? tree) (car tree)))

;; Replaces the top of a stack of (subtree head ...) with its children, if they may be entered.
(define (%search-next stack enter?)
  (let ((tree (caar stack)))
    (if (and enter? (pair? tree) (list? tree))
        (let ((heads (cons (car tree) (cdar stack))))
          (append (map (lambda (child) (cons child heads)) (cdr tree)) (cdr stack)))
        (cdr stack))))
