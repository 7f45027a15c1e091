;;; The protocols for making generic functions and methods, and for calling them.

(define-library (oop goops %generic-protocol)
  (export make-generic make-accessor make-extended-generic ensure-generic ensure-accessor
          add-method! method-label method-source method-formals method-signatures no-method
          apply-generic apply-methods apply-method sort-applicable-methods method-more-specific?)
  (import (only (srfi 1) drop-while every)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %generics)
          (oop goops %slots) (oop goops %instances) (oop goops %primitives))
  (begin
    (define-generics add-method! method-source method-formals no-method apply-generic apply-methods
      apply-method sort-applicable-methods method-more-specific?)

    ;;; Initializing.

    (define-standard-method (initialize (object <applicable-struct>) (initargs <top>)) #:next next
      (next object initargs)
      (initialize-field! object 0 (get-keyword #:procedure initargs)))

    (define-standard-method (initialize (object <applicable-struct-with-setter>) (initargs <top>))
      #:next next
      (next object initargs)
      (initialize-field! object 1 (get-keyword #:setter initargs)))

    (define (initialize-field! object index value)
      (when (or value (unbound? (struct-ref object index)))
        (struct-set! object index value)))

    (define-standard-method (initialize (generic <generic>) (initargs <top>)) #:next next
      (next generic initargs)
      (set-procedure-property! generic 'name (get-keyword #:name initargs))
      (and=> (get-keyword #:default initargs)
             (lambda (default)
               (insert-method! generic (make <method> #:specializers <top> #:formals 'arguments
                                             #:procedure default)))))

    (define-standard-method (initialize (generic <extended-generic>) (initargs <top>)) #:next next
      (next generic initargs)
      (extend-generics! generic (get-keyword #:extends initargs '())))

    (define-standard-method (initialize (method <method>) (initargs <top>)) #:next next
      (next method initargs)
      (fill-method! method initargs))

    (define-standard-method (initialize (method <accessor-method>) (initargs <top>)) #:next next
      (next method initargs)
      (write-slot! method 'slot-definition (get-keyword #:slot-definition initargs)))

    ;;; Generic functions.

    (define (setter-name name)
      (and name (symbol-append 'setter: name)))

    (define* (make-generic #:optional name)
      (make <generic> #:name name))

    (define* (make-accessor #:optional name)
      (make <accessor> #:name name #:setter (make-generic (setter-name name))))

    (define* (make-extended-generic generics #:optional name)
      (let* ((generics (if (list? generics) generics (list generics)))
             (setters (map setter (filter procedure-with-setter? generics))))
        (%check 'make-extended-generic 1 generics (lambda (all) (every %generic? all))
                "generic functions")
        (if (null? setters)
            (make <extended-generic> #:name name #:extends generics)
            (make <extended-generic-with-setter> #:name name #:extends generics
                  #:setter (make-extended-generic setters (setter-name name))))))

    (define (with-setter class procedure name)
      (make class #:name name #:default procedure
            #:setter (ensure-generic (and (procedure-with-setter? procedure) (setter procedure))
                                     (setter-name name))))

    (define* (ensure-generic old #:optional name)
      (cond ((or (%generic? old) (generic-capability? old)) old)
            ((procedure-with-setter? old) (with-setter <generic-with-setter> old name))
            (else (make <generic> #:name name #:default (and (procedure? old) old)))))

    ;; A generic function is replaced by an accessor with the same methods.
    (define* (ensure-accessor old #:optional name)
      (cond ((is-a? old <accessor>) old)
            ((%generic? old)
             (let* ((name (or (generic-function-name old) name))
                    (accessor (make <accessor> #:name name
                                    #:setter (if (procedure-with-setter? old)
                                                 (setter old)
                                                 (make-generic (setter-name name))))))
               (for-each (lambda (method) (set-method-generic-function! method accessor))
                         (generic-own-methods old))
               (set-generic-own-methods! accessor (generic-own-methods old))
               (extend-generics! accessor (generic-extends old))
               accessor))
            (else (with-setter <accessor> (and (procedure? old) old) name))))

    ;; A handler of duplicate imports; see ../module_callbacks.scm. With a third import of the name,
    ;; `merged` is what it made of the first two.
    (define (merge-generics module name earlier old later new chosen merged)
      (let ((first (if chosen merged old)))
        (and (%generic? first) (%generic? new) (not (eq? first new))
             (make-variable (make-extended-generic (list new first) name)))))

    (module-define! duplicate-handlers 'merge-generics merge-generics)
    (module-define! duplicate-handlers 'merge-accessors merge-generics)

    ;;; Methods.

    (define-standard-method (add-method! (generic <generic>) (method <method>))
      (insert-method! generic method)
      *unspecified*)

    (define-standard-method (add-method! (target <top>) (method <method>))
      (unless (generic-capability? target)
        (goops-error "~S is not a valid generic function" target))
      (add-primitive-method! target method)
      *unspecified*)

    ;; The name of a method's procedure, from the names of its generic and its classes; see
    ;; generic_name_length() in vm/exec/naming.h. The <top>s at the end are left out, but for one.
    (define (method-label generic classes)
      (define (bracketed class)
        (string-append "<" (string-delete #\< (string-trim-right (symbol->string class) #\>)) ">"))
      (let ((telling (reverse (drop-while (lambda (class) (eq? class '<top>)) (reverse classes)))))
        (string->symbol (apply string-append (symbol->string generic)
                               (map bracketed (if (null? telling) '(<top>) telling))))))

    (define-standard-method (method-formals (method <method>))
      (method-parameters method))

    ;; Each parameter with the name of its class. One that was made without a name is `_`.
    (define (specialized-parameters method)
      (let pair-up ((names (method-parameters method)) (classes (method-specializers method)))
        (cond ((null? classes) '())
              ((not (pair? classes)) (if (symbol? names) names '_))
              ((pair? names) (cons (list (car names) (class-name (car classes)))
                                   (pair-up (cdr names) (cdr classes))))
              (else (pair-up '(_) classes)))))

    (define (method-signatures generic)
      (map (lambda (method) (cons (generic-function-name generic) (specialized-parameters method)))
           (reverse (generic-function-methods generic))))

    (define-standard-method (method-source (method <method>))
      (and (pair? (method-body method))
           `(method ,(specialized-parameters method) ,@(method-body method))))

    ;;; Calling. As in Guile, an ordinary call consults only `compute-applicable-methods`, and that
    ;;; only for a program's own class of generic functions.

    (define-standard-method (compute-applicable-methods (generic <generic>) (arguments <top>))
      (%compute-applicable-methods generic arguments))

    (define-standard-method (method-more-specific? (a <method>) (b <method>) (classes <top>))
      (more-specific? a b classes))

    (define-standard-method (sort-applicable-methods (generic <generic>) (methods <top>)
                                                     (arguments <top>))
      (let ((classes (map class-of arguments)))
        (sort methods (lambda (a b) (method-more-specific? a b classes)))))

    (define-standard-method (apply-generic (generic <generic>) (arguments <top>))
      (cond ((null? (generic-function-methods generic)) (no-method generic arguments))
            ((compute-applicable-methods generic arguments)
             => (lambda (methods)
                  (apply-methods generic (sort-applicable-methods generic methods arguments)
                                 arguments)))
            (else (no-applicable-method generic arguments))))

    (define-standard-method (apply-methods (generic <generic>) (methods <list>) (arguments <top>))
      (define (make-next methods arguments)
        (lambda new
          (let ((arguments (if (null? new) arguments new)))
            (if (null? methods)
                (no-next-method generic arguments)
                (apply-method generic methods make-next arguments)))))
      (apply-method generic methods make-next arguments))

    (define-standard-method (apply-method (generic <generic>) (methods <top>) (make-next <top>)
                                          (arguments <top>))
      (apply (method-runner (car methods) (lambda () (make-next (cdr methods) arguments)))
             arguments))

    (define-standard-method (no-method (generic <generic>) (arguments <top>))
      (goops-error "No method defined for ~S" generic))

    (define-standard-method (no-applicable-method (generic <generic>) (arguments <top>))
      (goops-error "No applicable method for ~S in call ~S" generic
                   (cons (generic-function-name generic) arguments)))

    (define-standard-method (no-next-method (generic <generic>) (arguments <top>))
      (goops-error "No next method when calling ~S\nwith arguments ~S" generic arguments))))
