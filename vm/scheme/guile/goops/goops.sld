;;; GOOPS, Guile's object system. docs/internals/goops.md says how its parts fit together.

;; What Guile's own modules reach with `@@` or through (oop goops internal), and what the REPL does.
(define-library (oop goops %private)
  (import (only (oop goops %metaobjects) *unbound* unbound? class? slot-definition-index)
          (rename (only (oop goops %metaobjects) slot-writer)
                  (slot-writer slot-definition-slot-set!))
          (only (oop goops %slots) slot-definition-slot-ref)
          (only (oop goops %instances) %allocate-instance)
          (only (oop goops %primitives) generic-capability? write-object)
          (only (oop goops %generic-protocol) method-signatures)
          (only (oop goops %redefinition) remove-class-accessors! update-direct-method!
                update-direct-subclass!)
          (only (oop goops %syntax) toplevel-define!)))

(define-library (oop goops)
  (export class define-class standard-define-class method define-method define-generic
          define-accessor define-extended-generic define-extended-generics

          <top> <object> <class> <slot> <generic> <extended-generic> <generic-with-setter>
          <extended-generic-with-setter> <accessor> <extended-accessor> <method> <accessor-method>
          <redefinable-class> <procedure-class> <applicable> <applicable-struct>
          <applicable-struct-class> <applicable-struct-with-setter>
          <applicable-struct-with-setter-class> <foreign-slot> <protected-slot> <hidden-slot>
          <opaque-slot> <read-only-slot> <scm-slot> <protected-opaque-slot> <protected-hidden-slot>
          <protected-read-only-slot>

          <boolean> <char> <list> <pair> <null> <string> <symbol> <keyword> <vector> <bytevector>
          <uvec> <bitvector> <array> <number> <complex> <real> <integer> <fraction> <procedure>
          <primitive-generic> <guardian> <port> <input-port> <output-port> <input-output-port>
          <file-port> <file-input-port> <file-output-port> <file-input-output-port> <atomic-box>
          <character-set> <condition-variable> <directory> <dynamic-object> <dynamic-state> <fluid>
          <foreign> <frame> <hashtable> <hook> <macro> <module> <mutex> <promise> <random-state>
          <regexp> <syntax> <thread> <unknown> <vm-continuation>

          make make-instance allocate-instance initialize shallow-clone deep-clone instance? is-a?
          class-of change-class update-instance-for-different-class

          make-class ensure-metaclass ensure-metaclass-with-supers compute-cpl compute-std-cpl
          compute-slots compute-get-n-set compute-getter-method compute-setter-method
          class-redefinition class-name class-direct-supers class-direct-slots
          class-direct-subclasses class-direct-methods class-precedence-list class-slots
          class-subclasses class-methods class-slot-definition

          slot-ref slot-set! slot-bound? slot-exists? class-slot-ref class-slot-set! slot-missing
          slot-unbound slot-init-function slot-definition-name slot-definition-options
          slot-definition-allocation slot-definition-getter slot-definition-setter
          slot-definition-accessor slot-definition-init-value slot-definition-init-form
          slot-definition-init-thunk slot-definition-init-keyword

          make-generic make-accessor make-extended-generic ensure-generic ensure-accessor
          add-method! generic-function-name generic-function-methods enable-primitive-generic!
          primitive-generic-generic method-generic-function method-specializers method-procedure
          method-formals method-source accessor-method-slot-definition

          apply-generic apply-methods apply-method compute-applicable-methods
          %compute-applicable-methods sort-applicable-methods method-more-specific? no-method
          no-applicable-method no-next-method

          goops-error get-keyword min-fixnum max-fixnum)
  (import (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %generics)
          (oop goops %slots) (oop goops %instances) (oop goops %primitives)
          (oop goops %generic-protocol) (oop goops %class-protocol) (oop goops %redefinition)
          (oop goops %syntax) (oop goops %private))
  (begin
    ;; Tools show these two, since they are not in a library whose name has a %.
    (define (slot-ref object name) (read-slot object name))
    (define (slot-set! object name value) (write-slot! object name value))

    ;; Guile gives these the limits of a 32-bit machine on any.
    (define min-fixnum (- (ash 1 29)))
    (define max-fixnum (- (ash 1 29) 1))))
