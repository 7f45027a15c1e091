;;; Reading and writing slots, by name or by accessor, and `is-a?`.

(define-library (oop goops %slots)
  (export read-slot write-slot! slot-bound? slot-exists? class-slot-ref class-slot-set! is-a?
          slot-init-function slot-missing slot-unbound slot-definition-slot-ref plain-field?
          reading-route writing-route)
  (import (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %dispatch)
          (oop goops %generics))
  (begin
    (define-generics slot-missing slot-unbound)

    ;;; Routes. A trace that selects `name` shows the calls that take these.

    (define (plain-field? class slot)
      (and (slot-definition-index slot) (plain-class? class)))

    ;; As in Guile, `slot-unbound` is told only the object if the slot is one of its own fields.
    (define (unbound-handler slot)
      (if (eq? (slot-definition-allocation slot) #:instance)
          (lambda (object) (slot-unbound object))
          (lambda (object) (slot-unbound (class-of object) object (slot-definition-name slot)))))

    (define (named name parameters procedure)
      (if name
          (%compile-built-in name `(lambda ,parameters (',procedure ,@parameters)))
          procedure))

    (define (reading-route class slot name)
      (let ((read (if (plain-field? class slot)
                      (%record-accessor class (or name '%read-slot) (slot-definition-index slot))
                      (named name '(object) (slot-reader slot))))
            (unbound (unbound-handler slot)))
        (make-route (lambda (object)
                      (let ((value (read object)))
                        (if (unbound? value) (unbound object) value)))
                    (lambda (names)
                      `(let ((value (',read ,@names)))
                         (if (eq? value ',*unbound*)
                             (begin (%unlikely) (',unbound ,@names))
                             value))))))

    (define (writing-route class slot name)
      (if (plain-field? class slot)
          (let ((write (%record-modifier class (or name '%write-slot)
                                         (slot-definition-index slot))))
            (make-route (lambda (object value) (write object value) value)
                        (lambda (names) `(begin (',write ,@names) ,(cadr names)))))
          (call-route (named name '(object value) (slot-writer slot)))))

    (define (slot-definition-slot-ref slot)
      (lambda (object)
        (let ((value ((slot-reader slot) object)))
          (if (unbound? value) ((unbound-handler slot) object) value))))

    ;;; Slots by name. Each name has a front for each thing that can be done with it.

    (define (front-by-class name route-for)
      (make-front name
                  (lambda ()
                    (values (lambda (arguments)
                              (cons (class-of (car arguments))
                                    (if (pair? (cdr arguments)) '(#f) '())))
                            (lambda (keys arguments) (route-for (car keys)))))))

    (define (slot-front who name route-for)
      (%check who 2 name symbol? "a symbol")
      (front-by-class
       who
       (lambda (class)
         (let ((slot (class-slot-definition class name)))
           (if slot
               (route-for class slot #f)
               (call-route (lambda (object . value)
                             (apply slot-missing class object name value))))))))

    (define readers (make-hash-table))
    (define writers (make-hash-table))

    ;; These are `slot-ref` and `slot-set!`.
    (define-syntax-rule (read-slot object name)
      ((memoized-front readers name (slot-front 'slot-ref name reading-route)) object))

    (define-syntax-rule (write-slot! object name value)
      ((memoized-front writers name (slot-front 'slot-set! name writing-route)) object value))

    (define finders (make-hash-table))

    (define (constant-route value)
      (make-route (lambda (object) value) (lambda (names) (quoted value))))

    (define (finder-front who name)
      (%check who 2 name symbol? "a symbol")
      (front-by-class who (lambda (class) (constant-route (class-slot-definition class name)))))

    ;; Gives the definition of the object's slot, or #f.
    (define (find-slot who object name)
      ((memoized-front finders name (finder-front who name)) object))

    (define (slot-exists? object name)
      (and (find-slot 'slot-exists? object name) #t))

    (define (slot-bound? object name)
      (let ((slot (find-slot 'slot-bound? object name)))
        (not (unbound? (if slot
                           ((slot-reader slot) object)
                           (slot-missing (class-of object) object name))))))

    (define (slot-init-function class name)
      (slot-definition-init-thunk (or (class-slot-definition class name)
                                      (%fail 'slot-init-function "the class has no such slot:"
                                             class name))))

    ;;; Slots that instances share.

    (define (shared-slot class name)
      (let ((slot (class-slot-definition class name)))
        (and slot (shared-slot? slot) slot)))

    (define (class-slot-ref class name)
      (let* ((slot (shared-slot class name))
             (value (if slot ((slot-reader slot) #f) (slot-missing class name))))
        (if (unbound? value) (slot-unbound class name) value)))

    (define (class-slot-set! class name value)
      (let ((slot (shared-slot class name)))
        (if slot ((slot-writer slot) #f value) (slot-missing class name))))

    ;;; Membership.

    (define testers (make-hash-table))

    (define (tester-front ancestor)
      (front-by-class 'is-a? (lambda (class) (constant-route (subclass? class ancestor)))))

    (define (is-a? object class)
      (let ((tester (or (%lasting-ref testers class)
                        (and (class? class) (hashq-set! testers class (tester-front class))))))
        (and tester (tester object))))))
