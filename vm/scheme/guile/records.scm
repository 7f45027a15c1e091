;;; Making record types by procedure, as in Guile.
;;;
;;; A type's properties are those that record-type-properties shows, after a first entry for its
;;; immutable fields. A type from `define-record-type` has none at all.

;; The flags of %make-record-type; see RecordTypeFlag in vm/object/layout.h.
(define %extensible-flag 1)
(define %exception-flag 2)

(define (record-type-properties type)
  (%check 'record-type-properties 1 type record-type? "a record type")
  (filter (lambda (entry) (not (eq? (car entry) 'immutable))) (%record-type-properties type)))

(define (%record-type-property who type key)
  (%check who 1 type record-type? "a record type")
  (assq-ref (%record-type-properties type) key))

(define (record-type-opaque? type)
  (%record-type-property 'record-type-opaque? type 'opaque?))

(define (record-type-uid type)
  (%record-type-property 'record-type-uid type 'uid))

(define (%immutable-fields who type)
  (or (%record-type-property who type 'immutable) 0))

;; An integer with a bit for each field.
(define (record-type-mutable-fields type)
  (let ((immutable (%immutable-fields 'record-type-mutable-fields type)))
    (- (ash 1 (%vtable-size type)) 1 immutable)))

(define (record-type-parents type)
  (%check 'record-type-parents 1 type record-type? "a record type")
  (do ((parent (record-type-parent type) (record-type-parent parent))
       (parents '() (cons parent parents)))
      ((not parent) (list->vector parents))))

;; A field is a name, alone or after `mutable` or `immutable`.
(define (%field-name field)
  (cond ((symbol? field) field)
        ((and (%list-of? symbol? field)
              (= (length field) 2)
              (memq (car field) '(mutable immutable)))
         (cadr field))
        (else (%wrong-type 'make-record-type 0 field "a field's name"))))

(define (%immutable-bits parent fields)
  (do ((rest fields (cdr rest))
       (bit (ash 1 (if parent (%vtable-size parent) 0)) (* bit 2))
       (bits (if parent (%immutable-fields 'make-record-type parent) 0)
             (if (and (pair? (car rest)) (eq? (caar rest) 'immutable)) (+ bits bit) bits)))
      ((null? rest) bits)))

(define (%check-distinct-fields names)
  (do ((rest names (cdr rest)))
      ((null? rest))
    (when (memq (car rest) (cdr rest))
      (%fail 'make-record-type "a field is declared twice:" (car rest)))))

;; The types that have a uid, by that.
(define prefab-record-types (make-hash-table))

;; The first type that was made with the uid, which must be like this one.
(define (%prefab-type uid type)
  (define (outline type)
    (list (record-type-name type) (record-type-fields type) (record-type-parent type)
          (%record-type-properties type)))
  (let ((first (cdr (hashq-create-handle! prefab-record-types uid type))))
    (unless (equal? (outline first) (outline type))
      (%fail 'make-record-type "another kind of record type has the uid" uid))
    first))

(define (%extensible-type? object)
  (and (record-type? object) (record-type-extensible? object)))

(define (make-record-type name fields . optionals)
  (define has-printer? (and (pair? optionals) (not (keyword? (car optionals)))))
  (define printer (and has-printer? (car optionals)))
  (define options (if has-printer? (cdr optionals) optionals))
  (%check 'make-record-type 1 name (lambda (name) (or (symbol? name) (string? name))) "a symbol")
  (%check 'make-record-type 2 fields list? "a list")
  (when printer
    (%check-procedure 'make-record-type 3 printer))
  (%let-keywords 'make-record-type options
      ((parent #:parent #f) (uid #:uid #f) (extensible? #:extensible? #f) (opaque? #:opaque? #f)
       (allows-repeats? #:allow-duplicate-field-names? #f))
    (when parent
      (%check 'make-record-type 0 parent %extensible-type? "an extensible record type as parent"))
    (when uid
      (%check 'make-record-type 0 uid symbol? "a symbol as uid"))
    (let* ((names (append (if parent (record-type-fields parent) '()) (map %field-name fields)))
           (properties `((immutable . ,(%immutable-bits parent fields))
                         (extensible? . ,extensible?)
                         (opaque? . ,(or opaque? (and parent (record-type-opaque? parent))))
                         (uid . ,uid)))
           (type (%make-record-type (if (string? name) (string->symbol name) name) names parent
                                    (if extensible? %extensible-flag 0) (filter cdr properties))))
      (unless allows-repeats?
        (%check-distinct-fields names))
      (struct-set! type vtable-index-printer printer)
      (if uid (%prefab-type uid type) type))))

(define (%record-procedure-name who prefix type suffix)
  (%check who 1 type record-type? "a record type")
  (symbol-append prefix (record-type-name type) suffix))

(define (record-constructor type . optionals)
  (let ((name (%record-procedure-name 'record-constructor 'make- type '||)))
    (%let-optionals 'record-constructor 2 optionals ((fields (iota (%vtable-size type))))
      (%check 'record-constructor 2 fields list? "a list")
      (%record-constructor type name fields))))

(define (record-type-constructor type)
  (record-constructor type))

(define (record-predicate type)
  (%record-predicate type (%record-procedure-name 'record-predicate '|| type '?)))

;; `field` is a name or an index.
(define (%field-index who type field)
  (%check who 1 type record-type? "a record type")
  (if (symbol? field)
      (- (%vtable-size type)
         (length (or (memq field (record-type-fields type))
                     (%fail who "the record type has no such field:" type field))))
      (%in-range who 2 field 0 (- (%vtable-size type) 1))))

(define (%field-procedure-name prefix type index suffix)
  (symbol-append prefix (record-type-name type) '- (list-ref (record-type-fields type) index)
                 suffix))

(define (record-accessor type field)
  (let ((index (%field-index 'record-accessor type field)))
    (%record-accessor type (%field-procedure-name '|| type index '||) index)))

(define (record-modifier type field)
  (let ((index (%field-index 'record-modifier type field)))
    (when (logbit? index (%immutable-fields 'record-modifier type))
      (%fail 'record-modifier "the field is immutable:" type field))
    (%record-modifier type (%field-procedure-name 'set- type index '!) index)))
