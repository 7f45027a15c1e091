;;; Structs and vtables, and the printers of their own that they may have. The fields are reached in
;;; vm/builtins/guile/structs.c.

(define standard-vtable-fields "pwuhuhpwphuhuhuh")
(define vtable-index-layout 0)
(define vtable-index-printer 3)
(define vtable-offset-user 8)

(define %standard-vtables (%make-standard-vtables))
(define <standard-vtable> (car %standard-vtables))
(define <applicable-struct-vtable> (cadr %standard-vtables))
(define <applicable-struct-with-setter-vtable> (caddr %standard-vtables))

(define record-type-vtable (%named-vtable 'record-type <standard-vtable> standard-vtable-fields))

(define (%named-vtable name its-vtable fields)
  (let ((vtable (make-struct/no-tail its-vtable (make-struct-layout fields))))
    (set-struct-vtable-name! vtable name)
    vtable))

(define (make-struct-layout fields)
  (%check 'make-struct-layout 1 fields string? "a string")
  (string->symbol fields))

(define (make-vtable fields . optionals)
  (%check 'make-vtable 1 fields string? "a string")
  (%let-optionals 'make-vtable 2 optionals ((printer #f))
    (make-struct/no-tail <standard-vtable> (string->symbol fields) printer)))

(define (struct-vtable struct)
  (%check 'struct-vtable 1 struct struct? "a struct")
  (or (%struct-type struct) (if (record-type? struct) record-type-vtable <standard-vtable>)))

(define (struct-layout struct)
  (%check 'struct-layout 1 struct struct? "a struct")
  (let ((vtable (struct-vtable struct)))
    (or (struct-ref vtable vtable-index-layout)
        (apply symbol-append (map (const 'pw) (record-type-fields vtable))))))

(define (%check-field-count who vtable count)
  (%check who 1 vtable struct-vtable? "a vtable")
  (unless (eqv? count (%vtable-size vtable))
    (%wrong-type who 0 count
                 (string-append (number->string (%vtable-size vtable)) " as the count of fields"))))

(define (%vtable-size vtable)
  (struct-ref vtable 5))

(define (make-struct/simple vtable . fields)
  (%check-field-count 'make-struct/simple vtable (length fields))
  (apply make-struct/no-tail vtable fields))

(define (allocate-struct vtable count)
  (%check-field-count 'allocate-struct vtable count)
  (make-struct/no-tail vtable))

(define struct-ref/unboxed (%renamed 'struct-ref/unboxed struct-ref))

(define (struct-set!/unboxed struct index value)
  (%check-count 'struct-set!/unboxed 3 value)
  (struct-set! struct index value))

;;; Printers.

;; The structs whose printers are running, innermost first.
(define %being-printed (%make-parameter '() #f))

;; Finishes the work of `write` or `display`; see print_until_own_printer() in vm/io/print.h. A
;; struct that is met again inside its own printer would never end, and so is only marked. The
;; printer of a GOOPS class is told whether to display, and its methods may call each other.
(define (%print-rest rest port displays?)
  (unless (null? rest)
    (let ((struct (car rest)))
      (cond ((%instance-class struct)
             => (lambda (class) ((struct-ref class vtable-index-printer) struct port displays?)))
            ((memq struct (%being-printed)) (write-string "#0#" port))
            (else
             (parameterize ((%being-printed (cons struct (%being-printed))))
               (if (struct? struct)
                   ((struct-ref (%struct-type struct) vtable-index-printer) struct port)
                   (%guile:write (%compound (%components struct)) port))))))
    (write-string (cadr rest) port)
    (%print-rest (cddr rest) port displays?)))
