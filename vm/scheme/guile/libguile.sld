;;; What Guile's small modules take from libguile; see `load-extension`.

;; The part of (srfi 60).
(define-library (libguile scm_init_srfi_60)
  (export log2-binary-factors copy-bit rotate-bit-field reverse-bit-field integer->list
          list->integer booleans->integer)
  (import (prefix (only (srfi 151) first-set-bit copy-bit bit-field-rotate bit-field-reverse)
                  bits:))
  (begin
    (define (log2-binary-factors integer) (bits:first-set-bit integer))
    (define (copy-bit index integer bit) (bits:copy-bit index integer bit))
    (define (reverse-bit-field integer start end) (bits:bit-field-reverse integer start end))

    (define (rotate-bit-field integer count start end)
      (bits:bit-field-rotate integer count start end))

    ;; In these lists, the highest bit comes first.
    (define* (integer->list integer #:optional (width (integer-length integer)))
      (%check-count 'integer->list 2 width)
      (do ((index 0 (+ index 1))
           (bits '() (cons (logbit? index integer) bits)))
          ((= index width) bits)))

    (define (list->integer bits)
      (%check 'list->integer 1 bits list? "a list")
      (fold (lambda (bit integer) (+ integer integer (if bit 1 0))) 0 bits))

    (define (booleans->integer . bits) (list->integer bits))))

(define-library (libguile scm_init_unicode)
  (export %unicode:char->formal-name %unicode:formal-name->char))

(define-library (libguile scm_init_weak_vector_builtins)
  (export make-weak-vector list->weak-vector weak-vector weak-vector? weak-vector-length
          weak-vector-ref weak-vector-set!)
  (begin
    (define type
      (make-record-type 'weak-vector '(references)
                        (lambda (vector port)
                          (display "#w" port)
                          (write (map %weak-target (vector->list (references vector))) port))))
    (define wrap (record-constructor type))
    (define references (record-accessor type 'references))
    (define weak-vector? (record-predicate type))

    (define* (make-weak-vector length #:optional (fill *unspecified*))
      (%check-count 'make-weak-vector 1 length)
      (wrap (make-vector length (%make-weak fill))))

    (define (list->weak-vector items)
      (%check 'list->weak-vector 1 items list? "a list")
      (wrap (list->vector (map %make-weak items))))

    (define (weak-vector . items) (list->weak-vector items))

    (define (checked-length who vector)
      (%check who 1 vector weak-vector? "a weak vector")
      (vector-length (references vector)))

    (define (weak-vector-length vector) (checked-length 'weak-vector-length vector))

    (define (weak-vector-ref vector index)
      (%in-range 'weak-vector-ref 2 index 0 (- (checked-length 'weak-vector-ref vector) 1))
      (%weak-target (vector-ref (references vector) index)))

    (define (weak-vector-set! vector index value)
      (%in-range 'weak-vector-set! 2 index 0 (- (checked-length 'weak-vector-set! vector) 1))
      (vector-set! (references vector) index (%make-weak value)))))

;; Guile's own module needs its compiler. No thread is stopped in the middle of one of these.
(define-library (ice-9 atomic)
  (export make-atomic-box atomic-box? atomic-box-ref atomic-box-set! atomic-box-swap!
          atomic-box-compare-and-swap!)
  (begin
    (define-record-type atomic-box
      (make-atomic-box value)
      atomic-box?
      (value atomic-box-ref atomic-box-set!))

    (define (atomic-box-swap! box value)
      (let ((old (atomic-box-ref box)))
        (atomic-box-set! box value)
        old))

    (define (atomic-box-compare-and-swap! box expected value)
      (let ((old (atomic-box-ref box)))
        (when (eq? old expected)
          (atomic-box-set! box value))
        old))))

;; The part of (system foreign-object).
(define-library (libguile scm_init_foreign_object)
  (export %add-finalizer!)
  (begin
    (define guardians '()) ; An association list, by the procedure that finalizes their objects.

    (define (%add-finalizer! object finalizer)
      (unless (assq finalizer guardians)
        (set! guardians (acons finalizer (make-guardian) guardians)))
      ((assq-ref guardians finalizer) object))

    (define (finalize-unreachable! entry)
      (let ((object ((cdr entry))))
        (when object
          ((car entry) object)
          (finalize-unreachable! entry))))

    (add-hook! after-gc-hook (lambda () (for-each finalize-unreachable! guardians)))))
