;;; Making record types by procedure, as in Guile.

;; A field is a name, alone or after `mutable` or `immutable`.
(define (%field-name field)
  (cond ((symbol? field) field)
        ((and (%list-of? symbol? field)
              (= (length field) 2)
              (memq (car field) '(mutable immutable)))
         (cadr field))
        (else (%wrong-type 'make-record-type 0 field "a field's name"))))

;; Records print their fields, so the printer is never called.
(define (make-record-type name fields . optionals)
  (%check 'make-record-type 2 fields list? "a list")
  (%let-optionals 'make-record-type 3 optionals ((printer #f))
    (when printer
      (%check-procedure 'make-record-type 3 printer))
    (%make-record-type (if (string? name) (string->symbol name) name) (map %field-name fields))))

(define (%record-procedure-name who prefix type suffix)
  (%check who 1 type record-type? "a record type")
  (symbol-append prefix (record-type-name type) suffix))

(define (record-constructor type)
  (if (exception-type? type)
      (%exception-constructor (symbol-append 'make- (%type-name type)) type)
      (%record-constructor type (%record-procedure-name 'record-constructor 'make- type '||)
                           (record-type-fields type))))

(define (record-predicate type)
  (%record-predicate type (%record-procedure-name 'record-predicate '|| type '?)))

(define (record-accessor type field)
  (%check 'record-accessor 2 field symbol? "a symbol")
  (if (exception-type? type)
      (%exception-field field type field)
      (%record-accessor type
                        (%record-procedure-name 'record-accessor '|| type (symbol-append '- field))
                        field)))

(define (record-modifier type field)
  (%check 'record-modifier 2 field symbol? "a symbol")
  (%record-modifier type
                    (%record-procedure-name 'record-modifier 'set- type (symbol-append '- field '!))
                    field))
