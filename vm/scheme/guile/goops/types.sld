;;; The classes of the values that are not instances, such as numbers, ports and records.

(define-library (oop goops %types)
  (export class-of primitive-generics
          <boolean> <char> <list> <pair> <null> <string> <symbol> <keyword> <vector> <bytevector>
          <uvec> <bitvector> <array> <number> <complex> <real> <integer> <fraction> <procedure>
          <primitive-generic> <guardian> <port> <input-port> <output-port> <input-output-port>
          <file-port> <file-input-port> <file-output-port> <file-input-output-port> <atomic-box>
          <character-set> <condition-variable> <directory> <dynamic-object> <dynamic-state> <fluid>
          <foreign> <frame> <hashtable> <hook> <macro> <module> <mutex> <promise> <random-state>
          <regexp> <syntax> <thread> <unknown> <vm-continuation>)
  (import (only (srfi 1) any) (oop goops %metaobjects) (oop goops %classes))
  (begin
    (define-built-in-classes
      (<list> (<top>)) (<pair> (<list>)) (<null> (<list>))
      (<bytevector> (<top>)) (<uvec> (<bytevector>))
      (<number> (<top>)) (<complex> (<number>)) (<real> (<complex>)) (<integer> (<real>))
      (<fraction> (<real>))
      (<procedure> (<applicable>) #:metaclass <procedure-class>)
      (<primitive-generic> (<procedure>) #:metaclass <procedure-class>)
      (<guardian> (<applicable>))
      (<port> (<top>)) (<input-port> (<port>)) (<output-port> (<port>))
      (<input-output-port> (<input-port> <output-port>))
      (<file-port> (<port>)) (<file-input-port> (<file-port> <input-port>))
      (<file-output-port> (<file-port> <output-port>))
      (<file-input-output-port> (<file-port> <input-output-port>))
      (<array> (<top>)) (<atomic-box> (<top>)) (<bitvector> (<top>)) (<boolean> (<top>))
      (<char> (<top>)) (<character-set> (<top>)) (<condition-variable> (<top>))
      (<directory> (<top>)) (<dynamic-object> (<top>)) (<dynamic-state> (<top>)) (<fluid> (<top>))
      (<foreign> (<top>)) (<frame> (<top>)) (<hashtable> (<top>)) (<hook> (<top>))
      (<keyword> (<top>)) (<macro> (<top>)) (<module> (<top>)) (<mutex> (<top>))
      (<promise> (<top>)) (<random-state> (<top>)) (<regexp> (<top>)) (<string> (<top>))
      (<symbol> (<top>)) (<syntax> (<top>)) (<thread> (<top>)) (<unknown> (<top>))
      (<vector> (<top>)) (<vm-continuation> (<top>)))

    (for-each set-class-test!
              (list <integer> <real> <pair> <null> <string> <symbol> <char> <boolean> <vector>)
              (list exact-integer? %flonum? pair? null? string? symbol? char? boolean? vector?))

    ;; From the built-in procedures that have been extended to their generic functions.
    (define primitive-generics (make-hash-table))

    (define (class-of object)
      (cond ((%instance-class object))
            ((exact-integer? object) <integer>)
            ((pair? object) <pair>)
            ((boolean? object) <boolean>)
            ((null? object) <null>)
            ((string? object) <string>)
            ((symbol? object) <symbol>)
            ((char? object) <char>)
            ((vector? object) <vector>)
            ((%flonum? object) <real>)
            (else (class-of-rarer object))))

    (define (class-of-rarer object)
      (cond ((number? object) (if (real? object) <fraction> <complex>))
            ((fluid? object) <fluid>)
            ((procedure? object) (class-of-procedure object))
            ((struct? object) (class-of-struct object))
            ((keyword? object) <keyword>)
            ((port? object) (class-of-port object))
            ((hash-table? object) <hashtable>)
            ((bytevector? object) (if (eq? (array-type object) 'vu8) <bytevector> <uvec>))
            ((bitvector? object) <bitvector>)
            ((array? object) <array>)
            (else (class-of-opaque object))))

    (define (class-of-procedure procedure)
      (if (hashq-ref primitive-generics procedure) <primitive-generic> <procedure>))

    (define (class-of-port port)
      (cond ((not (output-port? port)) (if (file-port? port) <file-input-port> <input-port>))
            ((not (input-port? port)) (if (file-port? port) <file-output-port> <output-port>))
            (else (if (file-port? port) <file-input-output-port> <input-output-port>))))

    (define (class-of-opaque object)
      (cond ((char-set? object) <character-set>)
            ((directory-stream? object) <directory>)
            ((dynamic-object? object) <dynamic-object>)
            ((dynamic-state? object) <dynamic-state>)
            ((%foreign:pointer? object) <foreign>)
            ((frame? object) <frame>)
            ((hook? object) <hook>)
            ((macro? object) <macro>)
            ((module? object) <module>)
            ((promise? object) <promise>)
            ((%random-state? object) <random-state>)
            ((regexp? object) <regexp>)
            ((%syntax:syntax? object) <syntax>)
            (else <unknown>)))

    ;; These are records whose predicates only a module has. Until that is loaded, there are none.
    (define classes-of-modules
      `((,<atomic-box> (ice-9 atomic) atomic-box?)
        (,<condition-variable> (ice-9 threads) condition-variable?)
        (,<mutex> (ice-9 threads) mutex?)
        (,<thread> (ice-9 threads) thread?)))

    (define (class-of-own-record record)
      (or (any (lambda (entry)
                 (let* ((module (%find-module (cadr entry)))
                        (test (and module (module-ref module (caddr entry) #f))))
                   (and test (test record) (car entry))))
               classes-of-modules)
          (let ((class (class-of-opaque record)))
            (and (not (eq? class <unknown>)) class))))

    ;; Each record type or other vtable gets a class when one of its structs first needs it.
    (define struct-classes (make-weak-key-hash-table))

    (define (class-of-struct struct)
      (let ((vtable (struct-vtable struct)))
        (or (hashq-ref struct-classes vtable)
            (hashq-set! struct-classes vtable
                        (or (class-of-own-record struct) (class-for-vtable vtable))))))

    (define (class-for-vtable vtable)
      (let ((class (new-built-in-class (symbol-append '< (or (struct-vtable-name vtable) '||) '>)
                                       (list <top>))))
        (when (and (record-type? vtable) (not (record-type-extensible? vtable)))
          (set-class-test! class (%record-predicate vtable '%direct-instance?)))
        class))))
