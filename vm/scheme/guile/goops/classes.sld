;;; How a class is put together by default, and the classes that GOOPS itself is made of. Nothing
;;; here calls a generic function; protocol.sld has the methods that offer these steps to programs.

(define-library (oop goops %classes)
  (export compute-std-cpl standard-cpl standard-slots standard-get-n-set make-slot-definition
          initialize-class! new-built-in-class define-built-in-classes name-for-the-vm
          standard-shape! plain-slot-definition
          <top> <object> <slot> <foreign-slot> <protected-slot> <hidden-slot> <opaque-slot>
          <read-only-slot> <scm-slot> <protected-opaque-slot> <protected-hidden-slot>
          <protected-read-only-slot> <procedure-class> <applicable-struct-class>
          <applicable-struct-with-setter-class> <redefinable-class> <applicable> <applicable-struct>
          <applicable-struct-with-setter> <generic> <extended-generic> <generic-with-setter>
          <accessor> <extended-generic-with-setter> <extended-accessor> <method> <accessor-method>)
  (import (only (srfi 1) any append-map delete-duplicates every filter-map find fold remove)
          (oop goops %metaobjects))
  (begin
    ;;; Precedence.

    ;; This is the C3 linearization of Barrett and others, "A monotonic superclass linearization for
    ;; Dylan" (1996): the next class is the first head of a list that no list has further on.
    (define (merge-orders orders)
      (let ((orders (remove null? orders)))
        (define (free? class) (not (any (lambda (order) (memq class (cdr order))) orders)))
        (if (null? orders)
            '()
            (let ((next (or (find free? (map car orders))
                            (goops-error "Inconsistent precedence graph: no order fits ~S"
                                         (map (lambda (order) (map class-name order)) orders)))))
              (cons next (merge-orders (map (lambda (order) (delq next order)) orders)))))))

    (define* (compute-std-cpl class #:optional (supers-of class-direct-supers))
      (let ((supers (supers-of class)))
        (cons class
              (if (and (pair? supers) (null? (cdr supers)))
                  (class-precedence-list (car supers))
                  (merge-orders (append (map class-precedence-list supers) (list supers)))))))

    (define (standard-cpl class) (compute-std-cpl class))

    ;;; Slots.

    ;; The slots of the metaobjects have this option, and stay in that field in every subclass.
    (define (fixed-index slot)
      (get-keyword #:%index (slot-definition-options slot)))

    ;; A slot is specified by its name, a list of that and its options, or its definition.
    (define (make-slot-definition specification make)
      (if (instance? specification)
          specification
          (let ((options (cons #:name (if (pair? specification)
                                          specification
                                          (list specification)))))
            (apply make (get-keyword #:class options <slot>) options))))

    (define (plain-slot-definition class . options)
      (fill-slot-definition! (%new-instance class #f) options))

    (define (static-class? class)
      (get-keyword #:static-slot-allocation? (class-options class)))

    ;; Ancestors come first, but an ancestor with static slots comes before all.
    (define (classes-in-slot-order class)
      (let* ((ancestry (reverse (class-precedence-list class)))
             (static (filter static-class? ancestry)))
        (when (> (length static) 1)
          (%fail 'make-class "only one class in an ancestry may have static slots:" static))
        (append static (remove static-class? ancestry))))

    (define (same-name? a b)
      (eq? (slot-definition-name a) (slot-definition-name b)))

    ;; Of the slots that have one name, the most specific class's takes the place of the others.
    (define (standard-slots class make)
      (define inherited (append-map class-direct-slots (class-precedence-list class)))
      (define fixed (filter fixed-index inherited))
      (define (own-copy slot)
        (let ((namesake (find (lambda (other) (same-name? other slot)) fixed)))
          (when (and namesake (not (fixed-index slot)) (subclass? class <class>))
            (%fail 'make-class "a slot of <class> cannot be redefined:"
                   (slot-definition-name slot)))
          (apply make (%instance-class slot)
                 (append (slot-definition-options slot)
                         (if (and namesake (not (fixed-index slot)))
                             (list #:%index (fixed-index namesake))
                             '())))))
      (let ((prevailing (delete-duplicates inherited same-name?)))
        (filter-map (lambda (slot) (and (memq slot prevailing) (own-copy slot)))
                    (append-map class-direct-slots (classes-in-slot-order class)))))

    (define (take-field! class)
      (let ((index (class-nfields class)))
        (set-class-nfields! class (+ index 1))
        index))

    (define (shared-get-n-set slot)
      (let* ((thunk (slot-definition-init-thunk slot))
             (value (if thunk (thunk) *unbound*)))
        (list (lambda (object) value) (lambda (object new) (set! value new)))))

    ;; Gives the slot of an ancestor whose storage the class shares, or #f.
    (define (inherited-class-slot class slot)
      (let ((name (slot-definition-name slot)))
        (define (defines-it? class)
          (any (lambda (other) (same-name? other slot)) (class-direct-slots class)))
        (let ((owner (find defines-it? (class-precedence-list class))))
          (and owner (not (eq? owner class)) (class-slot-definition owner name)))))

    ;; Gives the index of the slot's field, or a list of procedures that read and write the slot.
    (define (standard-get-n-set class slot)
      (case (slot-definition-allocation slot)
        ((#:instance) (or (fixed-index slot) (take-field! class)))
        ((#:each-subclass) (shared-get-n-set slot))
        ((#:class)
         (let ((original (inherited-class-slot class slot)))
           (if original
               (list (slot-reader original) (slot-writer original))
               (shared-get-n-set slot))))
        ((#:virtual)
         (let ((pair (map (lambda (keyword) (get-keyword keyword (slot-definition-options slot)))
                          '(#:slot-ref #:slot-set!))))
           (unless (every procedure? pair)
             (goops-error "You must supply a #:slot-ref and a #:slot-set! in ~S" slot))
           pair))
        (else (goops-error "Allocation \"~S\" is unknown" (slot-definition-allocation slot)))))

    ;; A foreign slot holds a word of C's, which starts as zero.
    (define (foreign-get-n-set index)
      (list (lambda (object)
              (let ((word (struct-ref object index)))
                (if (unbound? word) 0 word)))
            (lambda (object word)
              (%check 'slot-set! 3 word exact-integer? "an exact integer")
              (unless (<= 0 word (- (ash 1 64) 1))
                (scm-error 'out-of-range "slot-set!" "Value out of range of an unsigned word: ~S"
                           (list word) (list word)))
              (struct-set! object index word))))

    (define (foreign-slot? slot)
      (let ((class (%instance-class slot)))
        (and (not (eq? class <slot>))
             (subclass? class <foreign-slot>)
             (not (subclass? class <protected-slot>)))))

    (define (place-slot! class slot place)
      (cond ((and (exact-integer? place) (< -1 place (class-nfields class)))
             (if (foreign-slot? slot)
                 (place-slot! class slot (foreign-get-n-set place))
                 (begin
                   (set-slot-index! slot place)
                   (set-slot-reader! slot (lambda (object) (struct-ref object place)))
                   (set-slot-writer! slot (lambda (object new) (struct-set! object place new))))))
            ((and (%list-of? procedure? place) (= (length place) 2))
             (set-slot-reader! slot (car place))
             (set-slot-writer! slot (cadr place)))
            (else (goops-error "Bad getter and setter for slot `~S' in ~S: ~S"
                               (slot-definition-name slot) class place))))

    ;;; Shapes.

    ;; The flags of %shape-class!; see RecordTypeFlag in vm/object/layout.h.
    (define are-types 4)
    (define are-applicable 8)
    (define have-setters 16)
    (define are-generics 256)

    (define (kind-of class)
      (fold logior 0 (map (lambda (ancestor) (get-keyword #:%kind (class-options ancestor) 0))
                          (class-precedence-list class))))

    ;; An applicable instance always has room for a setter.
    (define (fixed-field-count class)
      (let ((indices (filter-map fixed-index (class-slots class))))
        (unless (equal? indices (delete-duplicates indices))
          (goops-error "~S cannot be more than one kind of metaobject" (class-name class)))
        (apply max (if (logtest (kind-of class) are-applicable) 2 0) (map 1+ indices))))

    (define (name-for-the-vm class)
      (if (symbol? (class-name class)) (class-name class) '<anonymous>))

    (define (field-names class)
      (let ((names (make-vector (class-nfields class) 'field)))
        (for-each (lambda (slot)
                    (when (slot-definition-index slot)
                      (vector-set! names (slot-definition-index slot) (slot-definition-name slot))))
                  (class-slots class))
        names))

    (define (standard-shape! class names kind)
      (%shape-class! class (name-for-the-vm class) names kind))

    ;;; The whole.

    ;; `slots` are the definitions of the direct slots. The last four arguments are the steps that
    ;; a metaclass may change. Only a class that has come through all is known to its superclasses.
    (define (initialize-class! class options slots compute-cpl compute-slots get-n-set shape!)
      (define supers (get-keyword #:dsupers options '()))
      (for-each (lambda (super) (check-class 'make-class super)) supers)
      (set-class-name! class (get-keyword #:name options '???))
      (set-class-options! class options)
      (set-class-direct-supers! class supers)
      (set-class-direct-slots! class slots)
      (set-class-direct-subclasses! class '())
      (set-class-direct-methods! class '())
      (set-class-test! class #f)
      (set-class-storage! class #f)
      (set-class-precedence-list! class (compute-cpl class))
      (set-class-slots! class (compute-slots class))
      (set-class-nfields! class (fixed-field-count class))
      (for-each (lambda (slot) (place-slot! class slot (get-n-set class slot))) (class-slots class))
      (shape! class (field-names class) (kind-of class))
      (for-each (lambda (super)
                  (struct-set! class vtable-index-printer (struct-ref super vtable-index-printer))
                  (when (%class-has-equality? super)
                    (%give-class-equality! class))
                  (set-class-direct-subclasses! super (cons class (class-direct-subclasses super))))
                supers)
      class)

    (define (initialize-built-in-class! class name supers fields kind)
      (initialize-class!
       class (list #:name name #:dsupers supers #:%kind kind)
       (map (lambda (field) (plain-slot-definition <slot> #:name (car field) #:%index (cdr field)))
            fields)
       standard-cpl (lambda (class) (standard-slots class plain-slot-definition))
       standard-get-n-set standard-shape!))

    (define* (new-built-in-class name supers #:key (metaclass <class>) (fields '()) (kind 0))
      (initialize-built-in-class! (%new-instance metaclass #f) name supers fields kind))

    (define-syntax define-built-in-classes
      (syntax-rules ()
        ((_ (name (super ...) option ...) ...)
         (begin (define name (new-built-in-class 'name (list super ...) option ...)) ...))))

    ;; A class needs slot definitions, so their class gets its shape before it is complete.
    (define <slot> (%new-instance <class> #f))
    (%shape-class! <slot> '<slot> (list->vector (map car slot-fields)) 0)

    (define-built-in-classes (<top> ()) (<object> (<top>)))
    (initialize-built-in-class! <class> '<class> (list <object>) class-fields are-types)
    (initialize-built-in-class! <slot> '<slot> (list <object>) slot-fields 0)

    (define-built-in-classes
      (<foreign-slot> (<slot>))
      (<protected-slot> (<foreign-slot>))
      (<hidden-slot> (<foreign-slot>))
      (<opaque-slot> (<foreign-slot>))
      (<read-only-slot> (<foreign-slot>))
      (<scm-slot> (<protected-slot>))
      (<protected-opaque-slot> (<protected-slot> <opaque-slot>))
      (<protected-hidden-slot> (<protected-slot> <hidden-slot>))
      (<protected-read-only-slot> (<protected-slot> <read-only-slot>))
      (<procedure-class> (<class>))
      (<applicable-struct-class> (<procedure-class>))
      (<applicable-struct-with-setter-class> (<applicable-struct-class>))
      (<redefinable-class> (<class>))
      (<applicable> (<top>))
      (<applicable-struct> (<object> <applicable>) #:metaclass <applicable-struct-class>
                           #:fields '((procedure . 0)) #:kind are-applicable)
      (<applicable-struct-with-setter> (<applicable-struct>)
                                       #:metaclass <applicable-struct-with-setter-class>
                                       #:fields '((setter . 1)) #:kind have-setters)
      (<generic> (<applicable-struct>) #:metaclass <applicable-struct-class>
                 #:fields generic-fields #:kind are-generics)
      (<extended-generic> (<generic>) #:metaclass <applicable-struct-class>)
      (<generic-with-setter> (<generic> <applicable-struct-with-setter>)
                             #:metaclass <applicable-struct-with-setter-class>)
      (<accessor> (<generic-with-setter>) #:metaclass <applicable-struct-with-setter-class>)
      (<extended-generic-with-setter> (<extended-generic> <generic-with-setter>)
                                      #:metaclass <applicable-struct-with-setter-class>)
      (<extended-accessor> (<accessor> <extended-generic-with-setter>)
                           #:metaclass <applicable-struct-with-setter-class>)
      (<method> (<object>) #:fields method-fields)
      (<accessor-method> (<method>) #:fields `((slot-definition . ,(length method-fields)))))))
