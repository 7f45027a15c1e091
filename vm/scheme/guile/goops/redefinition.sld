;;; Redefining classes, and changing the class of an instance.
;;;
;;; An instance of a redefinable class has one field, a record that holds its slots. A redefinition
;;; changes the class in place and gives it a new type of those records. It leaves the former type
;;; pointing to a copy of the class as it was, and an instance is brought up to date, from that
;;; class, when one of its slots is next used.

(define-library (oop goops %redefinition)
  (export class-redefinition change-class update-instance-for-different-class
          remove-class-accessors! update-direct-method! update-direct-subclass!)
  (import (only (srfi 1) any)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %dispatch)
          (oop goops %generics) (oop goops %slots) (oop goops %instances)
          (oop goops %class-protocol))
  (begin
    (define-generics class-redefinition change-class update-instance-for-different-class
      remove-class-accessors! update-direct-method! update-direct-subclass!)

    ;;; Storage.

    (define (storage-of instance) (struct-ref instance 0))

    (define (give-indirect-shape! class)
      (standard-shape! class #(slots) 0))

    (define (up-to-date? instance)
      (eq? (%instance-class (storage-of instance)) (class-storage (class-of instance))))

    ;; The class, as it was when the instance was last up to date.
    (define (former-class instance)
      (class-storage (%instance-class (storage-of instance))))

    (define (migrate! instance)
      (let ((class (class-of instance)))
        (%set-instance-class! instance (former-class instance))
        (change-class instance class)))

    ;; A method of `change-class` may leave the instance in any class, so after a migration the slot
    ;; is found again by its name.
    (define (make-indirect! slot)
      (define name (slot-definition-name slot))
      (define read (slot-reader slot))
      (define write (slot-writer slot))
      (define holder (if (eq? (slot-definition-allocation slot) #:instance) storage-of identity))
      (define (read-current instance)
        (cond ((up-to-date? instance) (read (holder instance)))
              (else (migrate! instance)
                    (if (slot-bound? instance name) (read-slot instance name) *unbound*))))
      (define (write-current instance value)
        (cond ((up-to-date? instance) (write (holder instance) value))
              (else (migrate! instance)
                    (write-slot! instance name value))))
      (set-slot-index! slot #f)
      (set-slot-reader! slot read-current)
      (set-slot-writer! slot write-current))

    ;; Metaobjects and applicable structs have their fields in fixed places, and so cannot be
    ;; redefined in place, whatever their metaclass is.
    (define-standard-method (shape-class! (class <redefinable-class>) (names <top>) (kind <top>))
      #:next next
      (if (any (lambda (root) (subclass? class root)) (list <class> <slot> <method> <applicable>))
          (next class names kind)
          (let ((storage (%new-instance <class> #f)))
            (%shape-class! storage (name-for-the-vm class) names 0)
            (set-class-storage! class storage)
            (give-indirect-shape! class)
            (for-each (lambda (slot) (unless (shared-slot? slot) (make-indirect! slot)))
                      (class-slots class)))))

    ;;; Changing an instance's class.

    (define-standard-method (change-class (instance <object>) (new <redefinable-class>))
      (unless (and (class-storage (class-of instance)) (class-storage new))
        (%fail 'change-class "only instances of redefinable classes can change class:" instance))
      (let ((old (%new-instance (class-of instance) #f)))
        (struct-set! old 0 (storage-of instance))
        (unless (up-to-date? old)
          (%set-instance-class! old (former-class old)))
        (struct-set! instance 0 (storage-of (allocate-instance new '())))
        (%set-instance-class! instance new)
        (for-each (lambda (slot) (carry-over! slot old instance)) (class-slots new))
        (update-instance-for-different-class old instance)
        instance))

    (define (carry-over! slot old instance)
      (when (eq? (slot-definition-allocation slot) #:instance)
        (let* ((former (class-slot-definition (class-of old) (slot-definition-name slot)))
               (value (if former ((slot-reader former) old) *unbound*))
               (thunk (slot-definition-init-thunk slot)))
          (cond ((not (unbound? value)) ((slot-writer slot) instance value))
                (thunk ((slot-writer slot) instance (thunk)))))))

    (define-standard-method (update-instance-for-different-class (old <object>) (new <object>))
      new)

    ;;; Redefining a class.

    ;; Copies what defines a class, but not who knows of it.
    (define (copy-definition! from to)
      (for-each (lambda (slot)
                  (let ((name (slot-definition-name slot)))
                    (when (and (slot-definition-index slot)
                               (not (memq name '(direct-subclasses direct-methods)))
                               (slot-exists? to name))
                      (write-slot! to name ((slot-reader slot) from)))))
                (class-slots (class-of from)))
      (struct-set! to vtable-index-printer (struct-ref from vtable-index-printer))
      (give-indirect-shape! to))

    ;; The copy descends from the class, so that the same methods apply to its instances.
    (define (retire-definition! class)
      (let ((former (%new-instance (class-of class) #f)))
        (copy-definition! class former)
        (set-class-direct-subclasses! former '())
        (set-class-direct-methods! former '())
        (set-class-precedence-list! former (cons former (class-precedence-list class)))
        (set-class-storage! (class-storage class) former)))

    (define (replace-in-supers! class replace)
      (for-each (lambda (super)
                  (set-class-direct-subclasses! super (replace (class-direct-subclasses super))))
                (class-direct-supers class)))

    (define-standard-method (class-redefinition (old <top>) (new <class>))
      new)

    (define-standard-method (class-redefinition (old <redefinable-class>) (new <redefinable-class>))
      (if (and (class-storage old) (class-storage new) (not (subclass? new old)))
          (redefine! old new)
          new))

    (define (redefine! old new)
      (remove-class-accessors! old)
      (retire-definition! old)
      (replace-in-supers! old (lambda (classes) (delq old classes)))
      (replace-in-supers! new (lambda (classes) (cons old (delq new classes))))
      (copy-definition! new old)
      (set-class-precedence-list! old (cons old (cdr (class-precedence-list new))))
      (when (%class-has-equality? new)
        (%give-class-equality! old))
      (for-each (lambda (method) (update-direct-method! method new old))
                (list-copy (class-direct-methods new)))
      (reset-all-dispatchers!)
      (for-each (lambda (subclass) (update-direct-subclass! subclass old old))
                (class-direct-subclasses old))
      old)

    (define-standard-method (remove-class-accessors! (class <class>))
      (for-each remove-method!
                (filter (lambda (method) (is-a? method <accessor-method>))
                        (class-direct-methods class))))

    (define-standard-method (update-direct-method! (method <method>) (old <class>) (new <class>))
      (respecialize-method! method old new))

    (define-standard-method (update-direct-subclass! (class <class>) (old <class>) (new <class>))
      (class-redefinition class
                          (apply make (class-of class)
                                 #:dsupers (map (lambda (super) (if (eq? super old) new super))
                                                (class-direct-supers class))
                                 (class-options class))))))
