;;; What the three libraries of R6RS's records share.

(define (%r6rs-record-type name parent uid sealed? opaque? fields)
  (%check 'make-record-type-descriptor 1 name symbol? "a symbol")
  (%check 'make-record-type-descriptor 6 fields vector? "a vector of fields")
  (make-record-type name (vector->list fields) #:parent parent #:uid uid #:extensible? (not sealed?)
                    #:opaque? opaque? #:allow-duplicate-field-names? #t))

(define (%inherited-count who type)
  (%check who 1 type record-type? "a record type")
  (let ((parent (record-type-parent type)))
    (if parent (%vtable-size parent) 0)))

;; R6RS counts only a type's own fields. This gives the index among all of them.
(define (%own-field who type index)
  (let ((inherited (%inherited-count who type)))
    (+ inherited (%in-range who 2 index 0 (- (%vtable-size type) inherited 1)))))

;;; Constructor descriptors. The parent's descriptor and the protocol are #f for the default ones.

(define %descriptor (%make-record-type 'record-constructor-descriptor '(rtd parent protocol)))
(define %new-descriptor (%record-constructor %descriptor 'make-descriptor '(rtd parent protocol)))
(define %descriptor? (%record-predicate %descriptor 'descriptor?))
(define %descriptor-type (%record-accessor %descriptor 'descriptor-type 'rtd))
(define %descriptor-parent (%record-accessor %descriptor 'descriptor-parent 'parent))
(define %descriptor-protocol (%record-accessor %descriptor 'descriptor-protocol 'protocol))

(define (%r6rs-descriptor type parent protocol)
  (define who 'make-record-constructor-descriptor)
  (%check who 1 type record-type? "a record type")
  (when (and parent (not (and (%descriptor? parent)
                              (eq? (%descriptor-type parent) (record-type-parent type)))))
    (%wrong-type who 2 parent "a constructor descriptor of the type's parent"))
  (when protocol
    (%check-procedure who 3 protocol))
  (%new-descriptor type parent protocol))

;; The constructor that the descriptor's protocol makes. `finish` takes a value for every field of
;; the descriptor's type, and gives the record.
(define (%protocol-result descriptor finish)
  (let ((protocol (and descriptor (%descriptor-protocol descriptor))))
    (cond ((not protocol) finish)
          ((not (record-type-parent (%descriptor-type descriptor))) (protocol finish))
          (else
           (protocol (lambda parent-arguments
                       (lambda own
                         (apply (%protocol-result
                                 (%descriptor-parent descriptor)
                                 (lambda inherited (apply finish (append inherited own))))
                                parent-arguments))))))))

;; From each type that was defined with a protocol to a pair of its parent's descriptor and that.
(define %defined-protocols (make-weak-key-hash-table))

(define (%defined-descriptor type)
  (%check 'record-constructor-descriptor 1 type record-type? "a record type")
  (let ((defined (hashq-ref %defined-protocols type '(#f . #f))))
    (%new-descriptor type (car defined) (cdr defined))))

(define (%define-constructor name type parent protocol)
  (when protocol
    (hashq-set! %defined-protocols type (cons parent protocol)))
  (%protocol-result (%r6rs-descriptor type parent protocol)
                    (%record-constructor type name (iota (%vtable-size type)))))
