;; The bytevectors of R6RS. Where a name means the same in R7RS, it is the same binding.

(define-library (rnrs bytevectors)
  (export bytevector? bytevector-length bytevector-copy bytevector-u8-ref bytevector-u8-set!
          string->utf8 utf8->string %rnrs:uniform-array->bytevector
          %rnrs:endianness %rnrs:native-endianness %rnrs:make-bytevector %rnrs:bytevector=?
          %rnrs:bytevector-fill! %rnrs:bytevector-copy! %rnrs:bytevector->u8-list
          %rnrs:u8-list->bytevector %rnrs:bytevector-uint-ref %rnrs:bytevector-uint-set!
          %rnrs:bytevector-sint-ref %rnrs:bytevector-sint-set! %rnrs:bytevector->uint-list
          %rnrs:bytevector->sint-list %rnrs:uint-list->bytevector %rnrs:sint-list->bytevector
          %rnrs:string->utf16 %rnrs:string->utf32 %rnrs:utf16->string %rnrs:utf32->string
          %rnrs:bytevector-s8-ref %rnrs:bytevector-s8-set! %rnrs:bytevector-u16-ref
          %rnrs:bytevector-u16-set! %rnrs:bytevector-u16-native-ref %rnrs:bytevector-u16-native-set!
          %rnrs:bytevector-s16-ref %rnrs:bytevector-s16-set! %rnrs:bytevector-s16-native-ref
          %rnrs:bytevector-s16-native-set! %rnrs:bytevector-u32-ref %rnrs:bytevector-u32-set!
          %rnrs:bytevector-u32-native-ref %rnrs:bytevector-u32-native-set! %rnrs:bytevector-s32-ref
          %rnrs:bytevector-s32-set! %rnrs:bytevector-s32-native-ref %rnrs:bytevector-s32-native-set!
          %rnrs:bytevector-u64-ref %rnrs:bytevector-u64-set! %rnrs:bytevector-u64-native-ref
          %rnrs:bytevector-u64-native-set! %rnrs:bytevector-s64-ref %rnrs:bytevector-s64-set!
          %rnrs:bytevector-s64-native-ref %rnrs:bytevector-s64-native-set!
          %rnrs:bytevector-ieee-single-ref %rnrs:bytevector-ieee-single-set!
          %rnrs:bytevector-ieee-single-native-ref %rnrs:bytevector-ieee-single-native-set!
          %rnrs:bytevector-ieee-double-ref %rnrs:bytevector-ieee-double-set!
          %rnrs:bytevector-ieee-double-native-ref %rnrs:bytevector-ieee-double-native-set!))
