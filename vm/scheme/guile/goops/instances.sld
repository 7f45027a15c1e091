;;; Making and copying instances.
;;;
;;; Each class has two fronts. Its constructor does what `make` does for it, and its initializer
;;; what the method of `initialize` for <object> does. Both dispatch on the keywords that they are
;;; given, so that `(make <point> #:x 1 #:y 2)` compiles to the making of one record.

(define-library (oop goops %instances)
  (export make (rename make make-instance) allocate-instance initialize %allocate-instance
          shallow-clone deep-clone)
  (import (only (srfi 1) every filter-map list-index)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %dispatch)
          (oop goops %generics) (oop goops %slots))
  (begin
    (define-generics make allocate-instance initialize shallow-clone deep-clone)

    ;;; Allocating.

    (define (%allocate-instance class initargs)
      (let ((instance (%new-instance class (and (subclass? class <generic>)
                                                (get-keyword #:name initargs)))))
        (when (class-storage class)
          (struct-set! instance 0 (%new-instance (class-storage class) #f)))
        (if (%generic? instance) (prepare-generic! instance) instance)))

    (define standard-allocation
      (define-standard-method (allocate-instance (class <class>) (initargs <top>))
        (%allocate-instance class initargs)))

    ;; An expression for an instance whose fields have these values; others are left unbound.
    ;; `fields` is an association list from indices to expressions.
    (define (record-expression class fields)
      (let ((indices (iota (class-nfields class))))
        `(',(%record-constructor class '%make-instance indices)
          ,@(map (lambda (index) (cond ((assv index fields) => cdr) (else (quoted *unbound*))))
                 indices))))

    ;;; Initializing.

    (define (initarg-keys initargs)
      (let collect ((rest initargs))
        (cond ((null? rest) '())
              ((and (keyword? (car rest)) (pair? (cdr rest)))
               (cons* (car rest) #f (collect (cddr rest))))
              (else (%wrong-type 'make 0 initargs "keywords, each with a value")))))

    ;; A list of the slots that get a value, given these keys. Each is paired with the position of
    ;; its value among the arguments, or with #f for its default.
    (define (assignments class keys)
      (filter-map (lambda (slot)
                    (let* ((keyword (slot-definition-init-keyword slot))
                           (position (and keyword (list-index (lambda (key) (eq? key keyword))
                                                              keys))))
                      (cond (position (cons slot (+ position 1)))
                            ((shared-slot? slot) #f)
                            (else (and (slot-definition-init-thunk slot) (cons slot #f))))))
                  (class-slots class)))

    (define (value-expression assignment names)
      (let ((slot (car assignment)))
        (cond ((cdr assignment) (list-ref names (cdr assignment)))
              ((get-keyword #:init-thunk (slot-definition-options slot))
               => (lambda (thunk) `(',thunk)))
              (else (quoted (slot-definition-init-value slot))))))

    (define (assign-slots! object assignments initargs)
      (do ((rest assignments (cdr rest)))
          ((null? rest))
        (let ((slot (caar rest)) (position (cdar rest)))
          ((slot-writer slot)
           object (if position (list-ref initargs position) ((slot-definition-init-thunk slot)))))))

    (define (initializing-route class keys)
      (let ((assignments (assignments class keys)))
        (make-route
         (lambda (object . initargs) (assign-slots! object assignments initargs))
         (lambda (names)
           `(begin ,@(map (lambda (assignment)
                            `(let ((value ,(value-expression assignment (cdr names))))
                               ,(route-expression (writing-route class (car assignment) #f)
                                                  (list (car names) 'value))))
                          assignments)
                   ',*unspecified*)))))

    (define initializers (make-hash-table))

    (define (initializer-plan)
      (values (lambda (arguments) (cons (class-of (car arguments)) (initarg-keys (cdr arguments))))
              (lambda (keys arguments) (initializing-route (car keys) (cdr keys)))))

    (define (initializer-of class)
      (memoized-front initializers class (make-front 'initialize initializer-plan)))

    (define standard-initialization
      (define-standard-method (initialize (object <object>) (initargs <top>))
        (apply (initializer-of (class-of object)) object initargs)))

    (set-method-router! standard-initialization
                        (lambda (classes)
                          (let ((initializer (initializer-of (car classes))))
                            (call-route (lambda (object initargs)
                                          (apply initializer object initargs))))))

    ;;; Constructing.

    (define (make-by-protocol class initargs)
      (let ((instance (allocate-instance class initargs)))
        (initialize instance initargs)
        instance))

    ;; Whether no other method than `method` can be the first, whatever the initargs.
    (define (only-method? method generic class)
      (every (lambda (list-class)
               (let ((methods (effective-methods generic (list class list-class))))
                 (and (pair? methods) (eq? (car methods) method))))
             (list <null> <pair>)))

    (define (list-expression names)
      (if (list? names) `(list ,@names) names))

    ;; `write` gives an expression for the new instance, from the names of the initargs.
    (define (constructing-route class write)
      (make-route (lambda initargs (make-by-protocol class initargs)) write))

    (define (with-own-initialization class keys)
      (constructing-route
       class
       (lambda (names)
         (let* ((classes (list class (if (null? keys) <null> <pair>)))
                (route (effective-route initialize (effective-methods initialize classes) classes)))
           `(let* ((initargs ,(list-expression names))
                   (instance ,(record-expression class '())))
              ,(route-expression route '(instance initargs))
              instance)))))

    (define (with-standard-initialization class keys)
      (define (plain? assignment) (plain-field? class (car assignment)))
      (define (field assignment names)
        (cons (slot-definition-index (car assignment)) (value-expression assignment names)))
      (constructing-route
       class
       (lambda (names)
         (let ((assignments (assignments class keys)))
           (if (every plain? assignments)
               (record-expression class (map (lambda (one) (field one names)) assignments))
               `(let ((instance ,(record-expression class '())))
                  ,(route-expression (initializing-route class keys) (cons 'instance names))
                  instance))))))

    (define (constructor-plan class)
      (define (any-keys initargs) (if (null? initargs) '() #t))
      (cond ((not (and (plain-class? class)
                       (only-method? standard-allocation allocate-instance (class-of class))))
             (values any-keys (lambda (keys initargs) (constructing-route class #f))))
            ((only-method? standard-initialization initialize class)
             (values initarg-keys
                     (lambda (keys initargs) (with-standard-initialization class keys))))
            (else
             (values any-keys (lambda (keys initargs) (with-own-initialization class keys))))))

    (define constructors (make-hash-table))

    (define (new-constructor class)
      (let ((front (make-front 'make (lambda () (constructor-plan class)))))
        (watch-generic! allocate-instance front)
        (watch-generic! initialize front)
        front))

    (define-standard-method (make (class <class>) . initargs)
      (apply (memoized-front constructors class (new-constructor class)) initargs))

    ;;; Copying.

    (define (copy-instance original copy-value)
      (let ((clone (%allocate-instance (class-of original) '())))
        (for-each (lambda (slot)
                    (let ((value ((slot-reader slot) original)))
                      (unless (unbound? value)
                        ((slot-writer slot) clone (copy-value value)))))
                  (class-slots (class-of original)))
        clone))

    (define-standard-method (shallow-clone (original <object>))
      (copy-instance original identity))

    (define-standard-method (deep-clone (original <object>))
      (copy-instance original (lambda (value) (if (instance? value) (deep-clone value) value))))))
