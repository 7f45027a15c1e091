;;; Vectors of numbers of one type, over those of vm/builtins/guile/typed_vectors.c.

(define-library (srfi 4)
  (export u8vector? make-u8vector u8vector u8vector-length u8vector-ref u8vector-set!
          u8vector->list list->u8vector s8vector? make-s8vector s8vector s8vector-length
          s8vector-ref s8vector-set! s8vector->list list->s8vector u16vector? make-u16vector
          u16vector u16vector-length u16vector-ref u16vector-set! u16vector->list list->u16vector
          s16vector? make-s16vector s16vector s16vector-length s16vector-ref s16vector-set!
          s16vector->list list->s16vector u32vector? make-u32vector u32vector u32vector-length
          u32vector-ref u32vector-set! u32vector->list list->u32vector s32vector? make-s32vector
          s32vector s32vector-length s32vector-ref s32vector-set! s32vector->list list->s32vector
          u64vector? make-u64vector u64vector u64vector-length u64vector-ref u64vector-set!
          u64vector->list list->u64vector s64vector? make-s64vector s64vector s64vector-length
          s64vector-ref s64vector-set! s64vector->list list->s64vector f32vector? make-f32vector
          f32vector f32vector-length f32vector-ref f32vector-set! f32vector->list list->f32vector
          f64vector? make-f64vector f64vector f64vector-length f64vector-ref f64vector-set!
          f64vector->list list->f64vector))

(define-library (srfi 4 gnu)
  (export c32vector? make-c32vector c32vector c32vector-length c32vector-ref c32vector-set!
          c32vector->list list->c32vector c64vector? make-c64vector c64vector c64vector-length
          c64vector-ref c64vector-set! c64vector->list list->c64vector any->u8vector u8vector-copy
          u8vector-copy! any->s8vector s8vector-copy s8vector-copy! any->u16vector u16vector-copy
          u16vector-copy! any->s16vector s16vector-copy s16vector-copy! any->u32vector
          u32vector-copy u32vector-copy! any->s32vector s32vector-copy s32vector-copy!
          any->u64vector u64vector-copy u64vector-copy! any->s64vector s64vector-copy
          s64vector-copy! any->f32vector f32vector-copy f32vector-copy! any->f64vector
          f64vector-copy f64vector-copy! any->c32vector c32vector-copy c32vector-copy!
          any->c64vector c64vector-copy c64vector-copy! make-srfi-4-vector srfi-4-vector-type-size)
  (begin
    (define (make-srfi-4-vector type length . optionals)
      (%let-optionals 'make-srfi-4-vector 3 optionals ((fill *unspecified*))
        (make-typed-array type fill length)))

    (define (srfi-4-vector-type-size vector)
      (%check 'srfi-4-vector-type-size 1 vector bytevector? "a bytevector")
      (bytevector-length (make-srfi-4-vector (array-type vector) 1)))

    (define (of-type? type object)
      (and (bytevector? object) (eq? (array-type object) type)))

    (define (checked who position type object)
      (if (of-type? type object)
          object
          (%wrong-type who position object (string-append "a vector of " (symbol->string type)))))

    (define-syntax-rule (define-complex type is? make of size ref set to-list from-list)
      (begin
        (define (is? object) (of-type? 'type object))
        (define (make length . fill) (apply make-srfi-4-vector 'type length fill))
        (define (of . numbers) (from-list numbers))
        (define (size vector) (array-length (checked 'size 1 'type vector)))
        (define (ref vector index) (array-ref (checked 'ref 1 'type vector) index))
        (define (set vector index number) (array-set! (checked 'set 1 'type vector) number index))
        (define (to-list vector) (array->list (checked 'to-list 1 'type vector)))
        (define (from-list numbers) (list->typed-array 'type 1 numbers))))

    (define-complex c32 c32vector? make-c32vector c32vector c32vector-length c32vector-ref
      c32vector-set! c32vector->list list->c32vector)
    (define-complex c64 c64vector? make-c64vector c64vector c64vector-length c64vector-ref
      c64vector-set! c64vector->list list->c64vector)

    (define (convert type object)
      (if (of-type? type object)
          object
          (list->typed-array type 1 (if (list? object) object (array->list object)))))

    (define (copy-into! who type to at from optionals)
      (let ((size (srfi-4-vector-type-size (checked who 1 type to))))
        (%let-span who (array-length (checked who 3 type from)) (4 optionals start end)
          (%in-range who 2 at 0 (- (array-length to) (- end start)))
          (bytevector-copy! to (* at size) from (* start size) (* end size)))))

    (define (copy who type from optionals)
      (%let-span who (array-length (checked who 1 type from)) (2 optionals start end)
        (let ((to (make-srfi-4-vector type (- end start))))
          (copy-into! who type to 0 from (list start end))
          to)))

    (define-syntax-rule (define-copiers (type from-any to-new to-other) ...)
      (begin
        (define (from-any object) (convert 'type object)) ...
        (define (to-new from . span) (copy 'to-new 'type from span)) ...
        (define (to-other to at from . span) (copy-into! 'to-other 'type to at from span)) ...))

    (define-copiers
      (u8 any->u8vector u8vector-copy u8vector-copy!)
      (s8 any->s8vector s8vector-copy s8vector-copy!)
      (u16 any->u16vector u16vector-copy u16vector-copy!)
      (s16 any->s16vector s16vector-copy s16vector-copy!)
      (u32 any->u32vector u32vector-copy u32vector-copy!)
      (s32 any->s32vector s32vector-copy s32vector-copy!)
      (u64 any->u64vector u64vector-copy u64vector-copy!)
      (s64 any->s64vector s64vector-copy s64vector-copy!)
      (f32 any->f32vector f32vector-copy f32vector-copy!)
      (f64 any->f64vector f64vector-copy f64vector-copy!)
      (c32 any->c32vector c32vector-copy c32vector-copy!)
      (c64 any->c64vector c64vector-copy c64vector-copy!))))
