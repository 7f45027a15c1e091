;;; Properties of objects, which weak tables hold.

(define %object-properties (make-weak-key-hash-table))

(define (object-properties object)
  (hashq-ref %object-properties object '()))

(define (object-property object key)
  (assq-ref (object-properties object) key))

(define (set-object-property! object key value)
  (hashq-set! %object-properties object (assq-set! (object-properties object) key value))
  value)

(define (set-object-properties! object alist)
  (hashq-set! %object-properties object alist))

(define (make-object-property)
  (let ((table (make-weak-key-hash-table)))
    (make-procedure-with-setter (lambda (object) (hashq-ref table object))
                                (lambda (object value) (hashq-set! table object value)))))

;;; A symbol has a list of properties, and a slot for a function, apart from those of any object.

(define %symbol-properties (make-hash-table))
(define %symbol-functions (make-hash-table))

(define (%symbol-slot who table symbol default)
  (%check who 1 symbol symbol? "a symbol")
  (hashq-create-handle! table symbol default))

(define (symbol-pref symbol)
  (cdr (%symbol-slot 'symbol-pref %symbol-properties symbol '())))

(define (symbol-pset! symbol alist)
  (set-cdr! (%symbol-slot 'symbol-pset! %symbol-properties symbol '()) alist))

(define (symbol-fref symbol)
  (cdr (%symbol-slot 'symbol-fref %symbol-functions symbol #f)))

(define (symbol-fset! symbol value)
  (set-cdr! (%symbol-slot 'symbol-fset! %symbol-functions symbol #f) value))

(define (symbol-property symbol key)
  (assoc-ref (symbol-pref symbol) key))

(define (set-symbol-property! symbol key value)
  (symbol-pset! symbol (assoc-set! (symbol-pref symbol) key value)))

(define (symbol-property-remove! symbol key)
  (symbol-pset! symbol (assoc-remove! (symbol-pref symbol) key)))

;;; Source properties. What `read` notes is a vector; see vm/front/read/source_properties.c.

(define %source-properties (%source-table))

(define (supports-source-properties? object)
  (not (or (exact-integer? object) (char? object) (boolean? object) (null? object) (symbol? object)
           (keyword? object) (eof-object? object) (unspecified? object))))

(define (source-properties object)
  (let ((properties (hashq-ref %source-properties object '())))
    (if (vector? properties) (%place->alist properties) properties)))

(define (source-property object key)
  (assq-ref (source-properties object) key))

(define (set-source-properties! object alist)
  (%check 'set-source-properties! 1 object supports-source-properties? "an object in the heap")
  (if (null? alist)
      (hashq-remove! %source-properties object)
      (hashq-set! %source-properties object alist))
  alist)

(define (set-source-property! object key value)
  (%check 'set-source-property! 1 object supports-source-properties? "an object in the heap")
  (set-source-properties! object (assq-set! (source-properties object) key value)))
