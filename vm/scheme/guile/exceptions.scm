;;; Guile's typed exceptions.
;;;
;;; An exception is an error object, which stands for a list of components. A component is a list
;;; of a type and the values of its fields, inherited ones first. A thrown or built-in error gets
;;; its components from its key and arguments.

(define %exception-type (%make-record-type 'exception-type '(name parent fields)))
(define %new-type (%record-constructor %exception-type 'make-exception-type '(name parent fields)))
(define exception-type? (%record-predicate %exception-type 'exception-type?))
(define %type-name (%record-accessor %exception-type 'exception-type-name 'name))
(define %type-parent (%record-accessor %exception-type 'exception-type-parent 'parent))
(define %type-fields (%record-accessor %exception-type 'exception-type-fields 'fields))

(define (make-exception-type name parent fields)
  (%check 'make-exception-type 1 name symbol? "a symbol")
  (%check 'make-exception-type 2 parent exception-type? "an exception type")
  (%check 'make-exception-type 3 fields list? "a list")
  (%new-type name parent (append (%type-fields parent) fields)))

(define &exception (%new-type '&exception #f '()))
(define &error (make-exception-type '&error &exception '()))
(define &programming-error (make-exception-type '&programming-error &error '()))
(define %&external-error (make-exception-type '&external-error &error '()))
(define %&assertion-failure (make-exception-type '&assertion-failure &programming-error '()))
(define %&undefined-variable (make-exception-type '&undefined-variable &programming-error '()))
(define %&lexical (make-exception-type '&lexical &programming-error '()))
(define %&syntax (make-exception-type '&syntax &programming-error '(form subform)))
(define %&restriction (make-exception-type '&implementation-restriction &programming-error '()))
(define %&message (make-exception-type '&message &exception '(message)))
(define %&irritants (make-exception-type '&irritants &exception '(irritants)))
(define %&origin (make-exception-type '&origin &exception '(origin)))
(define %&thrown (make-exception-type '&exception-with-kind-and-args &exception '(kind args)))

(define (exception? object)
  (error-object? object))

(define (%component-for-key key)
  (case key
    ((wrong-type-arg out-of-range wrong-number-of-args keyword-argument-error)
     (list %&assertion-failure))
    ((unbound-variable) (list %&undefined-variable))
    ((numerical-overflow stack-overflow out-of-memory) (list %&restriction))
    ((read-error) (list %&lexical))
    ((syntax-error) (list %&syntax #f #f))
    ((system-error) (list %&external-error))
    (else (list &error))))

(define (%components-of-throw key arguments)
  (append (list (%component-for-key key))
          (if (and (>= (length arguments) 3) (string? (cadr arguments)))
              (list (list %&origin (car arguments))
                    (list %&message (cadr arguments))
                    (list %&irritants (or (caddr arguments) '())))
              (list (list %&irritants arguments)))
          (list (list %&thrown key arguments))))

(define (%components object)
  (cond ((%exception-components object))
        ((exception? object) (%components-of-throw (exception-kind object) (exception-args object)))
        (else '())))

(define (%subtype? type ancestor)
  (and type (or (eq? type ancestor) (%subtype? (%type-parent type) ancestor))))

(define (%find-component type object)
  (assoc type (%components object) (lambda (wanted found) (%subtype? found wanted))))

;; An exception with no message is described by its types and the values of its fields.
(define (%exception-from components)
  (define (field type otherwise)
    (let ((component (assq type components)))
      (if component (cadr component) otherwise)))
  (let* ((others (filter (lambda (component)
                           (not (memq (car component)
                                      (list %&origin %&message %&irritants %&thrown))))
                         components))
         (names (map (lambda (component) (symbol->string (%type-name (car component)))) others))
         (irritants (field %&irritants
                           (if (field %&message #f) '() (apply append (map cdr others)))))
         (thrown (assq %&thrown components)))
    (%compose-exception (field %&origin #f)
                        (field %&message (if (null? names) "&exception" (string-join names)))
                        (if (list? irritants) irritants (list irritants))
                        components
                        (and thrown (apply cons (cdr thrown))))))

(define (make-exception . exceptions)
  (%check-each 'make-exception 1 exceptions exception? "an exception")
  (%exception-from (apply append (map %components exceptions))))

(define (simple-exceptions exception)
  (%check 'simple-exceptions 1 exception exception? "an exception")
  (map (lambda (component) (%exception-from (list component))) (%components exception)))

(define (exception-predicate type)
  (%check 'exception-predicate 1 type exception-type? "an exception type")
  (lambda (object) (and (%find-component type object) #t)))

(define (%component-argument who type object)
  (or (%find-component type object)
      (%wrong-type who 1 object
                   (string-append "an exception of type " (symbol->string (%type-name type))))))

(define (exception-accessor type accessor)
  (%check 'exception-accessor 1 type exception-type? "an exception type")
  (%check-procedure 'exception-accessor 2 accessor)
  (lambda (object)
    (accessor (%exception-from (list (%component-argument 'exception-accessor type object))))))

(define (%exception-constructor who type)
  (lambda fields
    (unless (= (length fields) (length (%type-fields type)))
      (scm-error 'wrong-number-of-args who "expected a value for each of ~S, got ~S"
                 (list (%type-fields type) fields) #f))
    (%exception-from (list (cons type fields)))))

(define (%exception-field who type field)
  (let* ((fields (%type-fields type))
         (index (length (or (memq field (reverse fields)) (%fail who "no such field:" field)))))
    (lambda (object) (list-ref (%component-argument who type object) index))))
