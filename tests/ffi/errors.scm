;; What the foreign interface and (rnrs bytevectors) refuse.
(include "files/show.scm")

(define c-abs (libc int "abs" int))
(show-error (c-abs)) ;=> expected 1 argument, got 0
(show-error (c-abs 1.0)) ;=> expected an exact integer as argument 1, got 1.0
(show-error (c-abs (expt 2 31)))
;=> expected -2147483648 to 2147483647 as argument 1, got 2147483648
(show-error ((libc int "abs" uint64) -1))
;=> expected 0 to 18446744073709551615 as argument 1, got -1
(show-error ((libc int "abs" int64) (expt 2 63)))
;=> expected -9223372036854775808 to 9223372036854775807 as argument 1, got 9223372036854775808
(show-error ((libm double "cos" double) "1")) ;=> expected a real number as argument 1, got "1"
(show-error ((libm double "cabs" complex-double) 'i)) ;=> expected a number as argument 1, got i
(show-error ((libc size_t "strlen" '*) "text")) ;=> expected a pointer as argument 1, got "text"
(show-error ((libc int "abs" (list int)) '(1)))
;=> expected a pointer to a struct as argument 1, got (1)
(show-error ((libc int "abs" (list int)) %null-pointer)) ;=> null pointer dereference
(show-error ((libc int "abs" (list long long)) (make-c-struct (list long) '(1))))
;=> expected a pointer to 16 bytes, got one to the last 8 of a bytevector

(show-error (libc 'int "abs" int))
;=> expected a C type, such as int, '* or (list int double), got int
(show-error (libc int "abs" void)) ;=> only a result can have the type void
(show-error (libc int "abs" (make-list 9000 int8)))
;=> a function's arguments and result can take at most 8192 bytes
(show-error (sizeof '())) ;=> expected a C type, such as int, '* or (list int double), got ()
(show-error (sizeof 13)) ;=> expected a C type, such as int, '* or (list int double), got 13
(show-error (let ((type (list int))) (set-car! type type) (sizeof type)))
;=> structs can have at most 1048576 fields, nested at most 64 deep
(show-error (pointer->procedure int %null-pointer '()))
;=> expected a pointer to a C function as argument 2, got #<pointer 0x0>
(show-error (procedure->pointer int 5 '())) ;=> expected a procedure as argument 2, got 5
(show-error (set-pointer-finalizer! (make-pointer 1) display))
;=> expected a pointer to a C function as argument 2, got #<procedure display>

(show-error (load-foreign-library "no-such-library"))
;=> no-such-library.so: cannot open shared object file: No such file or directory
(show-error (load-foreign-library "libz" #:search-path '("a" "b") #:search-system-paths? #f))
;=> no library libz in ("a" "b")
(show-error (load-foreign-library 'libm)) ;=> expected a string or #f as argument 1, got libm
(show-error (dynamic-func "no_such_function" (dynamic-link)))
;=> <*>undefined symbol: no_such_function
(show-error (dynamic-func "abs" 5)) ;=> expected a library, its name or #f as argument 2, got 5
(show-error (foreign-library-pointer #f "abs\x0;"))
;=> expected a string with no null character as argument 2, got "abs\x0;"

(show-error (make-pointer -1)) ;=> expected 0 to 18446744073709551615 as argument 1, got -1
(show-error (dereference-pointer %null-pointer)) ;=> null pointer dereference
(show-error (pointer->string %null-pointer)) ;=> null pointer dereference
(show-error (pointer->bytevector (bytevector->pointer #vu8(1 2 3) 1) 3))
;=> expected a pointer to 3 bytes, got one to the last 2 of a bytevector
(show-error (pointer->bytevector (make-pointer 8) 1 0 'u7))
;=> expected an element type, such as u8 or f64, as argument 4, got u7
(show-error (bytevector->pointer #vu8(1 2) 2)) ;=> expected 0 to 1 as argument 2, got 2
(show-error (string->pointer "a" "no-such-encoding"))
;=> cannot convert text to or from the encoding "no-such-encoding"
(show-error (make-c-struct (list int8 int8) '(1))) ;=> expected a list of 2 field values, got (1)
(show-error (make-c-struct (list int8 int8) '(1 128))) ;=> expected -128 to 127 as field 2, got 128
(show-error (pointer->scm (make-pointer 8)))
;=> expected the address that scm->pointer gave for a live object as argument 1, got #<pointer 0x8>

;; A string that fills its bytevector ends there.
(show (pointer->string (bytevector->pointer (string->utf8 "unended")))) ;=> "unended"

(define (compare a b) 1.5)
(show-error (qsort (bytevector->pointer (make-bytevector 2)) 2 1 (procedure->pointer int compare '(* *))))
;=> expected an exact integer as the result of compare, got 1.5
(show-error (c-sort '(2 1) (lambda (a b) (values))))
;=> expected an exact integer as the result of a callback, got #<unspecified>
(define (bottomless a b) (c-sort '(2 1) bottomless))
(show-error (bottomless 0 0)) ;=> calls from C into Scheme are nested over 200 deep

(show-error (bytevector-u32-ref #vu8(1 2 3) 0 'big))
;=> expected a bytevector of at least 4 bytes as argument 1, got #u8(1 2 3)
(show-error (bytevector-u16-native-ref #vu8(1 2 3) 2)) ;=> expected 0 to 1 as argument 2, got 2
(show-error (bytevector-u16-ref #vu8(1 2) 0 'middle))
;=> expected the symbol big or little as argument 3, got middle
(show-error (bytevector-s16-set! (make-bytevector 2) 0 32768 'big))
;=> expected -32768 to 32767 as argument 3, got 32768
(show-error (bytevector-u64-native-set! (make-bytevector 8) 0 (expt 2 64)))
;=> expected 0 to 18446744073709551615 as argument 3, got 18446744073709551616
(show-error (bytevector-sint-set! (make-bytevector 9) 0 (expt 2 71) 'big 9))
;=> expected a signed integer of 9 bytes as argument 3, got 2361183241434822606848
(show-error (bytevector-uint-ref #vu8(1) 0 'big 0)) ;=> expected 1 to 33554432 as argument 4, got 0
(show-error (bytevector->uint-list #vu8(1 2 3) 'big 2))
;=> expected a size that divides the length, 3, as argument 3, got 2
(show-error (u8-list->bytevector '(1 -1))) ;=> expected 0 to 255 as element 2, got -1
(show-error (bytevector-copy! #vu8(1 2) 1 (make-bytevector 2) 0 2))
;=> expected 0 to 0 as argument 2, got 1
(show-error (make-bytevector 1 -129)) ;=> expected -128 to 255 as argument 2, got -129

;; Text that is not well formed, and R6RS's third argument, which Guile lacks.
(show (map char->integer (string->list (utf16->string #vu8(216 0 0 97 216 0))))
      (map char->integer (string->list (utf32->string #vu8(0 17 0 0 0 0 216 0)))))
;=> (65533 97 65533) (65533 65533)
(show (utf16->string #vu8(255 254 97 0) 'big #f) (utf32->string #vu8(0 0 254 255 0 0 0 97) 'little #f)
      (string-length (utf16->string #vu8(254 255 0 97) 'big #t)))
;=> "a" "a" 2
