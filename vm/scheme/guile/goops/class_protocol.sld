;;; The protocol for making classes, whose steps a metaclass may specialize.

(define-library (oop goops %class-protocol)
  (export make-class ensure-metaclass ensure-metaclass-with-supers compute-cpl compute-slots
          compute-get-n-set compute-getter-method compute-setter-method
          accessor-method-slot-definition shape-class!)
  (import (only (srfi 1) any delete-duplicates)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %dispatch)
          (oop goops %generics) (oop goops %slots) (oop goops %instances)
          (oop goops %generic-protocol))
  (begin
    (define-generics compute-cpl compute-slots compute-get-n-set compute-getter-method
      compute-setter-method shape-class!)

    ;;; Metaclasses.

    (define joined-metaclasses '()) ; An association list, by their superclasses.

    (define (ensure-metaclass-with-supers supers)
      (or (assoc-ref joined-metaclasses supers)
          (let ((joined (make <class> #:dsupers supers #:name (gensym "metaclass"))))
            (set! joined-metaclasses (acons supers joined joined-metaclasses))
            joined)))

    (define (ensure-metaclass supers)
      (let* ((all (delete-duplicates (map class-of supers) eq?))
             (needed (filter (lambda (one)
                               (not (any (lambda (other)
                                           (and (not (eq? other one)) (subclass? other one)))
                                         all)))
                             all)))
        (cond ((null? needed) <class>)
              ((null? (cdr needed)) (car needed))
              (else (ensure-metaclass-with-supers needed)))))

    ;;; Classes.

    (define (first-repeat items)
      (and (pair? items)
           (if (memq (car items) (cdr items)) (car items) (first-repeat (cdr items)))))

    (define (specified-name slot)
      (cond ((pair? slot) (car slot))
            ((instance? slot) (slot-definition-name slot))
            (else slot)))

    (define (make-class supers slots . options)
      (%check 'make-class 1 supers (lambda (all) (%list-of? class? all)) "a list of classes")
      (%check 'make-class 2 slots list? "a list of slots")
      (let ((name (get-keyword #:name options *unbound*))
            (supers (if (any (lambda (super) (subclass? super <object>)) supers)
                        supers
                        (append supers (list <object>)))))
        (and=> (first-repeat supers)
               (lambda (super)
                 (goops-error "make-class: super class ~S is duplicate in class ~S" super name)))
        (and=> (first-repeat (map specified-name slots))
               (lambda (slot)
                 (goops-error "make-class: slot ~S is duplicate in class ~S" slot name)))
        (apply make (or (get-keyword #:metaclass options) (ensure-metaclass supers))
               #:dsupers supers #:slots slots #:name name options)))

    (define (make-slot class . options)
      (apply (if (eq? class <slot>) plain-slot-definition make) class options))

    (define-standard-method (initialize (slot <slot>) (initargs <top>)) #:next next
      (next slot initargs)
      (fill-slot-definition! slot initargs))

    (define-standard-method (initialize (class <class>) (initargs <top>)) #:next next
      (next class initargs)
      (initialize-class! class initargs
                         (map (lambda (slot) (make-slot-definition slot make-slot))
                              (get-keyword #:slots initargs '()))
                         compute-cpl compute-slots compute-get-n-set shape-class!)
      (for-each (lambda (slot) (add-accessor-methods! class slot)) (class-slots class)))

    (define-standard-method (compute-cpl (class <class>))
      (compute-std-cpl class))

    (define-standard-method (compute-slots (class <class>))
      (standard-slots class make-slot))

    (define-standard-method (compute-get-n-set (class <class>) (slot <top>))
      (standard-get-n-set class slot))

    (define-standard-method (shape-class! (class <class>) (names <top>) (kind <top>))
      (standard-shape! class names kind))

    ;;; Accessors.

    (define (add-accessor-methods! class slot)
      (define (add! generic compute-method)
        (when generic
          (add-method! generic (compute-method class slot))))
      (let ((accessor (slot-definition-accessor slot)))
        (add! (slot-definition-getter slot) compute-getter-method)
        (add! (slot-definition-setter slot) compute-setter-method)
        (add! accessor compute-getter-method)
        (add! (and accessor (setter accessor)) compute-setter-method)))

    ;; As `define-method` would name it, for the first of the generics that is there.
    (define (method-name class . generics)
      (let* ((generic (any identity generics))
             (name (and generic (procedure-name generic))))
        (method-label (or name 'slot) (list (name-for-the-vm class)))))

    (define (accessor-method slot specializers route)
      (let ((method (%new-instance <accessor-method> #f)))
        (fill-method! method (list #:specializers specializers #:procedure (route-procedure route)))
        (struct-set! method (length method-fields) slot)
        (set-method-router! method (lambda (classes) route))
        method))

    (define (accessor-method-slot-definition method)
      (read-slot method 'slot-definition))

    (define-standard-method (compute-getter-method (class <class>) (slot <top>))
      (let ((name (method-name class (slot-definition-accessor slot)
                               (slot-definition-getter slot))))
        (accessor-method slot (list class) (reading-route class slot name))))

    (define-standard-method (compute-setter-method (class <class>) (slot <top>))
      (let ((name (method-name class (and=> (slot-definition-accessor slot) setter)
                               (slot-definition-setter slot))))
        (accessor-method slot (list class <top>) (writing-route class slot name))))

    ;;; Slots that are not there.

    (define-standard-method (slot-unbound (object <object>))
      (goops-error "Unbound slot in object ~S" object))

    (define-standard-method (slot-unbound (class <class>) (name <top>))
      (goops-error "Slot `~S' is unbound in class ~S" name class))

    (define-standard-method (slot-unbound (class <class>) (object <object>) (name <top>))
      (goops-error "Slot `~S' is unbound in object ~S" name object))

    (define-standard-method (slot-missing (class <class>) (name <top>))
      (goops-error "No class slot with name `~S' in class ~S" name class))

    (define-standard-method (slot-missing (class <class>) (object <top>) (name <top>))
      (goops-error "No slot with name `~S' in object ~S" name object))

    (define-standard-method (slot-missing (class <class>) (object <top>) (name <top>) (value <top>))
      (goops-error "No slot with name `~S' in object ~S" name object))))
