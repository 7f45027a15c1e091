;;; Checking the arguments of built-ins in Scheme. `who` is the built-in's name. A `position` counts
;;; from 1, and is 0 for a value that is no argument; vm/builtins/blame.c raises the errors.

;; Raises an error in the name of the procedure `who` unless its argument passes the test.
(define-syntax %check
  (syntax-rules ()
    ((_ who position object test expected)
     (if (not (test object))
         (%wrong-type who position object expected)))))

(define-syntax %check-procedure
  (syntax-rules ()
    ((_ who position object)
     (%check who position object procedure? "a procedure"))))

(define (%count? object)
  (and (exact-integer? object) (>= object 0)))

(define-syntax %check-count
  (syntax-rules ()
    ((_ who position object)
     (if (not (%count? object))
         (%not-count who position object)))))

;; Checks each of `objects`, which are the arguments of `who` from `position` on.
(define (%check-each who position objects valid? expected)
  (do ((rest objects (cdr rest))
       (position position (+ position 1)))
      ((null? rest))
    (%check who position (car rest) valid? expected)))

(define (%check-procedures who position . objects)
  (%check-each who position objects procedure? "a procedure"))

(define (%list-of? valid? object)
  (and (list? object) (and-map valid? object)))

;;; Optional arguments. `optionals` is a list of the arguments of `who` from `position` on.

(define-syntax %let-optionals
  (syntax-rules ()
    ((_ who position optionals () body ...)
     (if (pair? optionals)
         (%too-many who (- position 1) optionals)
         (let () body ...)))
    ((_ who position optionals ((name default) more ...) body ...)
     (let ((name (if (pair? optionals) (car optionals) default))
           (rest (if (pair? optionals) (cdr optionals) '())))
       (%let-optionals who (+ position 1) rest (more ...) body ...)))))

;; Binds `start` and `end`, which lie in a sequence of this length and default to all of it.
(define-syntax %let-span
  (syntax-rules ()
    ((_ who length (position optionals start end) body ...)
     (let* ((limit length)
            (start (if (null? optionals) 0 (%in-range who position (car optionals) 0 limit)))
            (end (if (null? optionals) limit (%span-end who position optionals start limit))))
       body ...))))

(define (%span-end who position optionals start limit)
  (cond ((null? (cdr optionals)) limit)
        ((null? (cddr optionals)) (%in-range who (+ position 1) (cadr optionals) start limit))
        (else (%too-many who (+ position 1) (cddr optionals)))))

(define-syntax %let-substring
  (syntax-rules ()
    ((_ who (position string) span body ...)
     (begin
       (%check who position string string? "a string")
       (%let-span who (string-length string) span body ...)))))

(define-syntax %let-subvector
  (syntax-rules ()
    ((_ who (position vector) span body ...)
     (begin
       (%check who position vector vector? "a vector")
       (%let-span who (vector-length vector) span body ...)))))

;;; Keyword arguments.

(define-syntax %let-keywords
  (syntax-rules ()
    ((_ who options ((name keyword default) ...) body ...)
     (begin
       (%check-keywords who options '(keyword ...))
       (let ((name (%keyword-value options keyword default)) ...)
         body ...)))))

(define (%check-keywords who options known)
  (do ((rest options (cddr rest)))
      ((null? rest))
    (unless (and (memq (car rest) known) (pair? (cdr rest)))
      (scm-error 'keyword-argument-error who "expected one of ~S and a value, got ~S"
                 (list known rest) (list (car rest))))))

(define (%keyword-value options keyword default)
  (do ((rest options (cddr rest))
       (value default (if (eq? (car rest) keyword) (cadr rest) value)))
      ((null? rest) value)))
