;;; R6RS's records. A record-type descriptor is a record type, so R6RS's accessors are the same
;;; built-ins as those of R7RS, and compile to the same code.

(define-library (rnrs records procedural)
  (export (rename %r6rs-record-type make-record-type-descriptor)
          (rename record-type? record-type-descriptor?)
          (rename %r6rs-descriptor make-record-constructor-descriptor)
          (rename constructor record-constructor) record-predicate (rename accessor record-accessor)
          (rename mutator record-mutator))
  (begin
    (define (constructor descriptor)
      (%check 'record-constructor 1 descriptor %descriptor? "a constructor descriptor")
      (%protocol-result descriptor (record-constructor (%descriptor-type descriptor))))

    (define (accessor type index)
      (record-accessor type (%own-field 'record-accessor type index)))

    (define (mutator type index)
      (let ((field (%own-field 'record-mutator type index)))
        (unless (logbit? field (record-type-mutable-fields type))
          (%wrong-type 'record-mutator 2 index "the index of a mutable field"))
        ;; Guile's (rnrs enums) relies on a mutator's giving back the value.
        (let ((modify! (record-modifier type field)))
          (lambda (record value)
            (modify! record value)
            value))))))

(define-library (rnrs records inspection)
  (export (rename open-record? record?) record-rtd record-type-name record-type-parent
          record-type-uid record-type-generative? record-type-sealed? record-type-opaque?
          record-type-field-names record-field-mutable?)
  (begin
    (define (open-record? object)
      (and (record? object) (not (record-type-opaque? (record-type-descriptor object)))))

    (define (record-rtd record)
      (%check 'record-rtd 1 record open-record? "a record that is not opaque")
      (record-type-descriptor record))

    (define (record-type-generative? type) (not (record-type-uid type)))
    (define (record-type-sealed? type) (not (record-type-extensible? type)))

    (define (record-type-field-names type)
      (list->vector
       (list-tail (record-type-fields type) (%inherited-count 'record-type-field-names type))))

    (define (record-field-mutable? type index)
      (logbit? (%own-field 'record-field-mutable? type index) (record-type-mutable-fields type)))))

(define-library (rnrs records syntactic)
  (export (rename define-r6rs-record define-record-type)
          (rename type-descriptor record-type-descriptor) record-constructor-descriptor)
  (begin
    (define-syntax type-descriptor
      (syntax-rules () ((_ type) type)))

    (define-syntax record-constructor-descriptor
      (syntax-rules () ((_ type) (%defined-descriptor type))))

    ;; The words of clauses are known by name, so a program may bind `fields` or `mutable`.
    (define-syntax define-r6rs-record
      (lambda (form)
        (define words '(fields parent parent-rtd protocol sealed opaque nongenerative))

        (define (refuse message part)
          (syntax-violation 'define-record-type message form part))

        (define (is? identifier word)
          (eq? (syntax->datum identifier) word))

        (define (join type . parts)
          (datum->syntax type (apply symbol-append (map syntax->datum parts))))

        ;; (type constructor predicate)
        (define (names-of spec)
          (syntax-case spec ()
            ((type constructor predicate) spec)
            (type (identifier? spec) (list spec (join spec 'make- spec) (join spec spec '?)))
            (_ (refuse "expected a name, or (name constructor predicate)" spec))))

        ;; (kind field accessor modifier ...), with at most one modifier.
        (define (field-of type spec)
          (syntax-case spec ()
            ((kind field accessor) (is? #'kind 'immutable) spec)
            ((kind field accessor modifier) (is? #'kind 'mutable) spec)
            ((kind field)
             (is? #'kind 'mutable)
             (list #'kind #'field (join type type '- #'field) (join type type '- #'field '-set!)))
            ((kind field) (is? #'kind 'immutable) (field-of type #'field))
            (field (identifier? spec) (list #'immutable spec (join type type '- spec)))
            (_ (refuse "expected a field" spec))))

        ;; An association list from the word of each clause to its operands.
        (define (add-clause clause clauses)
          (syntax-case clause ()
            ((word . _) (assq (syntax->datum #'word) clauses) (refuse "a repeated clause" clause))
            ((word operand ...)
             (case (and (memq (syntax->datum #'word) words) (syntax->datum #'word))
               ((#f) #f)
               ((fields) #t)
               ((nongenerative) (<= (length #'(operand ...)) 1))
               (else (= (length #'(operand ...)) (if (is? #'word 'parent-rtd) 2 1))))
             (acons (syntax->datum #'word) #'(operand ...) clauses))
            (_ (refuse (string-append "expected fields, parent, parent-rtd, protocol, sealed, "
                                      "opaque or nongenerative, with its operands")
                       clause))))

        (define (operand-of word clauses)
          (and=> (assq-ref clauses word) car))

        ;; (type descriptor), as expressions.
        (define (parent-of clauses)
          (let ((parent (operand-of 'parent clauses)))
            (cond ((not parent) (or (assq-ref clauses 'parent-rtd) '(#f #f)))
                  ((assq 'parent-rtd clauses) (refuse "a second parent" parent))
                  (else (list parent #`(%defined-descriptor #,parent))))))

        (define (uid-of type clauses)
          (let ((operands (assq-ref clauses 'nongenerative)))
            (and operands (if (null? operands) (datum->syntax type (gensym)) (car operands)))))

        (syntax-case form ()
          ((_ spec clause ...)
           (let ((clauses (fold add-clause '() #'(clause ...))))
             (with-syntax (((type constructor predicate) (names-of #'spec)))
               (let ((fields (map (lambda (spec) (field-of #'type spec))
                                  (or (assq-ref clauses 'fields) '()))))
                 (with-syntax ((((kind field accessor modifier ...) ...) fields)
                               ((index ...) (iota (length fields)))
                               ((parent parent-descriptor) (parent-of clauses)))
                   #`(begin
                       (define rtd
                         (%r6rs-record-type 'type parent '#,(uid-of #'type clauses)
                                            #,(operand-of 'sealed clauses)
                                            #,(operand-of 'opaque clauses)
                                            '#((kind field) ...)))
                       (define type rtd)
                       (define predicate (%record-predicate rtd 'predicate))
                       (define-field rtd index accessor modifier ...)
                       ...
                       (define constructor
                         (%define-constructor 'constructor rtd parent-descriptor
                                              #,(operand-of 'protocol clauses))))))))))))

    (define-syntax define-field
      (syntax-rules ()
        ((_ type index accessor modifier ...)
         (begin
           (define accessor (%record-accessor type 'accessor (%own-field 'accessor type index)))
           (define modifier (%record-modifier type 'modifier (%own-field 'modifier type index)))
           ...))))))
