;;; Guile's typed exceptions.
;;;
;;; A simple exception is a record whose type extends &exception, and a compound one lists several.
;;; An error object counts as compound, and gets its components from its key and arguments when they
;;; are asked for. C reads the standard types by their names; see vm/object/exceptions.h.

(define &exception
  (%make-record-type '&exception '() #f (+ %extensible-flag %exception-flag) '((extensible? . #t))))

(define &compound-exception
  (%make-record-type '&compound-exception '(components) #f %exception-flag '((immutable . 1))))

(define %compound (%record-constructor &compound-exception 'make-exception '(components)))
(define %compound? (%record-predicate &compound-exception 'compound-exception?))
(define %compound-parts (%record-accessor &compound-exception 'simple-exceptions 'components))

(define (exception-type? object)
  (and (record-type? object) (record-type-has-parent? object &exception)))

(define (make-exception-type name parent fields)
  (%check 'make-exception-type 1 name symbol? "a symbol")
  (%check 'make-exception-type 2 parent exception-type? "an exception type")
  (%check 'make-exception-type 3 fields (lambda (all) (%list-of? symbol? all)) "a list of symbols")
  (make-record-type name fields #:parent parent #:extensible? #t))

(define &error (make-exception-type '&error &exception '()))
(define &programming-error (make-exception-type '&programming-error &error '()))
(define &non-continuable (make-exception-type '&non-continuable &programming-error '()))
(define &quit-exception (make-exception-type '&quit-exception &exception '(code)))
(define &exception-with-kind-and-args
  (make-exception-type '&exception-with-kind-and-args &exception '(kind args)))
(define %&external-error (make-exception-type '&external-error &error '()))
(define %&assertion-failure (make-exception-type '&assertion-failure &programming-error '()))
(define %&undefined-variable (make-exception-type '&undefined-variable &programming-error '()))
(define %&lexical (make-exception-type '&lexical &programming-error '()))
(define %&syntax (make-exception-type '&syntax &programming-error '(form subform)))
(define %&restriction (make-exception-type '&implementation-restriction &programming-error '()))
(define %&message (make-exception-type '&message &exception '(message)))
(define %&irritants (make-exception-type '&irritants &exception '(irritants)))
(define %&origin (make-exception-type '&origin &exception '(origin)))

(define (exception? object)
  (error-object? object))

;;; From a key and arguments to components.

(define (%quit-code arguments)
  (cond ((null? arguments) 0)
        ((integer? (car arguments)) (car arguments))
        (else (if (car arguments) 0 1))))

(define (%component-for-key key arguments)
  (if (eq? key 'quit)
      (make-struct/no-tail &quit-exception (%quit-code arguments))
      (make-struct/no-tail
       (case key
         ((wrong-type-arg out-of-range wrong-number-of-args keyword-argument-error
           null-pointer-error regular-expression-syntax program-error goops-error)
          %&assertion-failure)
         ((unbound-variable) %&undefined-variable)
         ((numerical-overflow stack-overflow out-of-memory memory-allocation-error) %&restriction)
         ((read-error) %&lexical)
         ((syntax-error) %&syntax)
         ((system-error host-not-found getaddrinfo-error no-data no-recovery try-again)
          %&external-error)
         (else &error)))))

(define (%components-of-throw key arguments)
  (define simple make-struct/no-tail)
  (append (cond ((and (eq? key 'syntax-error) (>= (length arguments) 5))
                 (list (apply simple %&syntax (cdddr arguments))
                       (simple %&origin (car arguments))
                       (simple %&message (cadr arguments))))
                ((and (>= (length arguments) 3) (string? (cadr arguments)))
                 (list (%component-for-key key arguments)
                       (simple %&origin (car arguments))
                       (simple %&message (cadr arguments))
                       (simple %&irritants (or (caddr arguments) '()))))
                (else (list (%component-for-key key arguments) (simple %&irritants arguments))))
          (list (simple &exception-with-kind-and-args key arguments))))

(define (make-exception-from-throw key arguments)
  (%check 'make-exception-from-throw 2 arguments list? "a list")
  (%compound (%components-of-throw key arguments)))

(define (%components object)
  (cond ((%compound? object) (%compound-parts object))
        ((not (exception? object)) '())
        ((record? object) (list object))
        ((eq? (error-object-message object) %handler-returned)
         (list (make-struct/no-tail &non-continuable)))
        (else (%components-of-throw (exception-kind object) (exception-args object)))))

;;; Putting exceptions together, and taking them apart.

(define (make-exception . exceptions)
  (%check-each 'make-exception 1 exceptions exception? "an exception")
  (let ((components (apply append (map %components exceptions))))
    (if (= (length components) 1) (car components) (%compound components))))

(define (simple-exceptions exception)
  (%check 'simple-exceptions 1 exception exception? "an exception")
  (%components exception))

(define (%find-component type object)
  (let search ((rest (%components object)))
    (cond ((null? rest) #f)
          ((record-type-has-parent? (record-type-descriptor (car rest)) type) (car rest))
          (else (search (cdr rest))))))

(define (exception-predicate type)
  (%check 'exception-predicate 1 type record-type? "an exception type")
  (lambda (object) (and (%find-component type object) #t)))

(define (%component-accessor who type accessor)
  (lambda (object)
    (accessor (or (%find-component type object)
                  (%wrong-type who 1 object
                               (string-append "an exception of type "
                                              (symbol->string (record-type-name type))))))))

(define (exception-accessor type accessor)
  (%check 'exception-accessor 1 type record-type? "an exception type")
  (%check-procedure 'exception-accessor 2 accessor)
  (%component-accessor 'exception-accessor type accessor))

(define (%exception-constructor who type)
  (%record-constructor type who (iota (%vtable-size type))))

(define (%exception-field who type field)
  (%component-accessor who type (%record-accessor type who field)))
