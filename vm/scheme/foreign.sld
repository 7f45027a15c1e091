;; Guile's foreign interface.

(define-library (system foreign)
  (export void float double uint8 int8 uint16 int16 uint32 int32 uint64 int64 complex-float
          complex-double
          (rename int16 short) (rename uint16 unsigned-short) (rename int32 int)
          (rename uint32 unsigned-int) (rename int64 long) (rename uint64 unsigned-long)
          (rename uint64 size_t) (rename int64 ssize_t) (rename int64 ptrdiff_t)
          (rename int64 intptr_t) (rename uint64 uintptr_t)
          %foreign:sizeof %foreign:alignof %foreign:make-c-struct %foreign:parse-c-struct
          %foreign:%null-pointer %foreign:pointer? %foreign:null-pointer? %foreign:make-pointer
          %foreign:pointer-address %foreign:dereference-pointer %foreign:set-pointer-finalizer!
          %foreign:bytevector->pointer %foreign:pointer->bytevector %foreign:string->pointer
          %foreign:pointer->string %foreign:scm->pointer %foreign:pointer->scm
          %foreign:pointer->procedure %foreign:procedure->pointer
          %foreign:define-wrapped-pointer-type)
  ;; Indices of the table in vm/builtins/foreign/type.c. Sonde runs where `long` has 64 bits.
  (begin
    (define-values (void float double uint8 int8 uint16 int16 uint32 int32 uint64 int64
                    complex-float complex-double)
      (values 0 1 2 3 4 5 6 7 8 9 10 11 12))))

(define-library (system foreign-library)
  (export %foreign:load-foreign-library %foreign:foreign-library? %foreign:foreign-library-pointer
          %foreign:foreign-library-function %foreign:guile-extensions-path
          %foreign:ltdl-library-path %foreign:guile-system-extensions-path %foreign:lib->cyg))
