;;; The fields of classes, slot definitions, generic functions and methods, and what can be read off
;;; them. classes.sld gives each field a slot of the same name, at the same index.

(define-library (oop goops %metaobjects)
  (export *unbound* unbound? goops-error get-keyword
          <class> class? instance? check-class class-fields class-name class-nfields
          set-class-name! set-class-nfields! class-direct-supers set-class-direct-supers!
          class-direct-slots set-class-direct-slots! class-direct-subclasses
          set-class-direct-subclasses! class-direct-methods set-class-direct-methods!
          class-precedence-list set-class-precedence-list! class-slots set-class-slots!
          class-options set-class-options! class-test set-class-test! class-storage
          set-class-storage! subclass? class-subclasses class-methods class-slot-definition
          slot-fields slot-definition-name slot-definition-options slot-definition-allocation
          slot-definition-init-keyword slot-definition-init-form slot-definition-init-value
          slot-definition-init-thunk slot-definition-getter slot-definition-setter
          slot-definition-accessor slot-reader set-slot-reader! slot-writer set-slot-writer!
          slot-definition-index set-slot-index! fill-slot-definition! shared-slot?
          generic-fields generic-own-methods set-generic-own-methods! generic-extended-by
          set-generic-extended-by! generic-extends set-generic-extends! generic-dispatchers
          set-generic-dispatchers!
          method-fields method-generic-function set-method-generic-function! method-specializers
          set-method-specializers! method-procedure method-maker method-router set-method-router!
          method-parameters method-body fill-method!)
  (import (only (srfi 1) append-map delete-duplicates find))
  (begin
    (define *unbound* (%empty-slot))
    (define (unbound? value) (eq? value *unbound*))

    (define (goops-error template . arguments)
      (scm-error 'goops-error #f template arguments '()))

    (define* (get-keyword keyword options #:optional default)
      (%check 'get-keyword 1 keyword keyword? "a keyword")
      (let next ((rest options))
        (cond ((null? rest) default)
              ((not (and (pair? rest) (keyword? (car rest)) (pair? (cdr rest))))
               (%wrong-type 'get-keyword 2 options "a list of keywords, each with a value"))
              ((eq? (car rest) keyword) (cadr rest))
              (else (next (cddr rest))))))

    ;; Defines `table` as an association list from the fields' names to their indices.
    (define-syntax define-fields
      (syntax-rules ()
        ((_ table valid? expected (index name reader writer ...) ...)
         (begin
           (define table '((name . index) ...))
           (define-field valid? expected index reader writer ...) ...))))

    (define-syntax define-field
      (syntax-rules ()
        ((_ valid? expected index reader writer ...)
         (begin
           (define (reader object)
             (%check 'reader 1 object valid? expected)
             (struct-ref object index))
           (define (writer object value) (struct-set! object index value)) ...))))

    ;;; Classes. Their first eight fields are those of any vtable.

    (define (instance? object) (and (%instance-class object) #t))
    (define (class? object) (and (struct-vtable? object) (instance? object)))

    (define-fields class-fields class? "a class"
      (8 name class-name set-class-name!)
      (9 nfields class-nfields set-class-nfields!)
      (10 direct-supers class-direct-supers set-class-direct-supers!)
      (11 direct-slots class-direct-slots set-class-direct-slots!)
      (12 direct-subclasses class-direct-subclasses set-class-direct-subclasses!)
      (13 direct-methods class-direct-methods set-class-direct-methods!)
      (14 cpl class-precedence-list set-class-precedence-list!)
      (15 slots class-slots set-class-slots!)
      ;; The arguments that the class was made with.
      (16 %options class-options set-class-options!)
      ;; A predicate for the class's direct instances that native code does in place, or #f.
      (17 %test class-test set-class-test!)
      ;; If the class is redefinable, the type of the records that hold its slots; otherwise #f.
      (18 %storage class-storage set-class-storage!))

    (define <class> (%make-root-class (+ vtable-offset-user (length class-fields))))

    (define (check-class who object)
      (%check who 0 object class? "a class"))

    (define (subclass? class ancestor)
      (and (memq ancestor (class-precedence-list class)) #t))

    (define (class-subclasses class)
      (delete-duplicates (append-map (lambda (direct) (cons direct (class-subclasses direct)))
                                     (class-direct-subclasses class))
                         eq?))

    (define (class-methods class)
      (delete-duplicates (append-map class-direct-methods (cons class (class-subclasses class)))
                         eq?))

    (define (class-slot-definition class name)
      (find (lambda (slot) (eq? (slot-definition-name slot) name)) (class-slots class)))

    ;;; Slot definitions. Each class has its own for every slot, inherited or not.

    (define-fields slot-fields instance? "a slot definition"
      (0 name slot-definition-name)
      (1 options slot-definition-options)
      (2 allocation slot-definition-allocation)
      (3 init-keyword slot-definition-init-keyword)
      (4 init-form slot-definition-init-form)
      (5 init-value slot-definition-init-value)
      (6 init-thunk slot-definition-init-thunk)
      (7 getter slot-definition-getter)
      (8 setter slot-definition-setter)
      (9 accessor slot-definition-accessor)
      ;; These two take an instance. The first may give *unbound*.
      (10 slot-ref slot-reader set-slot-reader!)
      (11 slot-set! slot-writer set-slot-writer!)
      ;; The field that holds the slot, if that is all there is to reading and writing it; or #f.
      (12 index slot-definition-index set-slot-index!))

    (define (fill-fields! object . values)
      (do ((rest values (cdr rest))
           (index 0 (+ index 1)))
          ((null? rest) object)
        (struct-set! object index (car rest))))

    (define (fill-slot-definition! slot options)
      (define (option keyword default) (get-keyword keyword options default))
      (let ((name (option #:name #f))
            (value (option #:init-value *unbound*))
            (thunk (option #:init-thunk #f)))
        (%check 'make-class 0 name symbol? "a symbol as a slot's name")
        (unless (or (not thunk) (thunk? thunk))
          (goops-error "Bad init-thunk for slot `~S': ~S" name thunk))
        (fill-fields! slot name options (option #:allocation #:instance) (option #:init-keyword #f)
                      (option #:init-form *unbound*) value
                      (or thunk (and (not (unbound? value)) (lambda () value)))
                      (option #:getter #f) (option #:setter #f) (option #:accessor #f) #f #f #f)))

    (define (shared-slot? slot)
      (memq (slot-definition-allocation slot) '(#:class #:each-subclass)))

    ;;; Generic functions. Their first two fields are those of any applicable struct with a setter.

    (define-fields generic-fields %generic? "a generic function"
      (2 methods generic-own-methods set-generic-own-methods!)
      (3 extended-by generic-extended-by set-generic-extended-by!)
      (4 extends generic-extends set-generic-extends!)
      ;; Those that must be reset when the methods change.
      (5 %dispatchers generic-dispatchers set-generic-dispatchers!))

    ;;; Methods.

    (define-fields method-fields instance? "a method"
      (0 generic-function method-generic-function set-method-generic-function!)
      ;; A list of classes, which ends in one if the method takes any number of further arguments.
      (1 specializers method-specializers set-method-specializers!)
      ;; A method that uses `next-method` has no procedure, but a maker that is given the next.
      (2 procedure method-procedure)
      (3 make-procedure method-maker)
      (4 formals method-parameters)
      (5 body method-body)
      ;; A procedure from the classes of the arguments to a route that does as the method, or #f.
      (6 %router method-router set-method-router!))

    (define (fill-method! method options)
      (define (option keyword default) (get-keyword keyword options default))
      (fill-fields! method (option #:generic-function #f) (option #:specializers '())
                    (option #:procedure #f) (option #:make-procedure #f) (option #:formals '())
                    (option #:body '()) #f))))
