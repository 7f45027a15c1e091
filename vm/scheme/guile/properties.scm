;;; Properties of objects, which weak tables hold.

(define %object-properties (make-weak-key-hash-table))

(define (object-properties object)
  (hashq-ref %object-properties object '()))

(define (object-property object key)
  (assq-ref (object-properties object) key))

(define (set-object-property! object key value)
  (hashq-set! %object-properties object (assq-set! (object-properties object) key value))
  value)

;;; Source properties are only those that a program sets: the reader records none.

(define %source-properties (make-weak-key-hash-table))

(define (supports-source-properties? object)
  (not (or (exact-integer? object) (char? object) (boolean? object) (null? object) (symbol? object)
           (keyword? object) (eof-object? object) (unspecified? object))))

(define (source-properties object)
  (hashq-ref %source-properties object '()))

(define (source-property object key)
  (assq-ref (source-properties object) key))

(define (set-source-properties! object alist)
  (%check 'set-source-properties! 1 object supports-source-properties? "an object in the heap")
  (hashq-set! %source-properties object alist))

(define (set-source-property! object key value)
  (%check 'set-source-property! 1 object supports-source-properties? "an object in the heap")
  (set-source-properties! object (assq-set! (source-properties object) key value)))
