;; (rnrs bytevectors).
(include "files/show.scm")
(define (bytes bytevector) (bytevector->u8-list bytevector))

(show (endianness big) (endianness little) (and (memq (native-endianness) '(big little)) #t))
;=> big little #t
(show (bytes (make-bytevector 2 -1)) (bytes #vu8(1 2)) (bytes (u8-list->bytevector '())))
;=> (255 255) (1 2) ()
(show (bytevector=? #vu8(1 2) #vu8(1 2)) (bytevector=? #vu8(1 2) #vu8(1)) (bytevector=? #vu8(1) #vu8(2)))
;=> #t #f #f

(define b (u8-list->bytevector '(1 2 3 4 5 6 7 8)))
(bytevector-copy! b 0 b 3 4)
(show (bytes b)) ;=> (1 2 3 1 2 3 4 8)
(bytevector-copy! b 8 b 8 0)
(bytevector-fill! b -2 1 3)
(show (bytes b) (bytevector-s8-ref b 1) (bytevector-u8-ref b 1)) ;=> (1 254 254 1 2 3 4 8) -2 254
(bytevector-s8-set! b 0 -128)
(show (bytevector-u8-ref b 0)) ;=> 128

;; Each width, at an odd index, in both orders.
(define data (u8-list->bytevector '(0 255 2 3 4 5 6 7 128)))
(define (both ref) (show (ref data 1 'big) (ref data 1 'little)))
(both bytevector-u16-ref) ;=> 65282 767
(both bytevector-s16-ref) ;=> -254 767
(both bytevector-u32-ref) ;=> 4278321924 67306239
(both bytevector-s32-ref) ;=> -16645372 67306239
(both bytevector-u64-ref) ;=> 18375252745424078720 9225348980303659775
(both bytevector-s64-ref) ;=> -71491328285472896 -9221395093405891841

;; The extremes of each width agree with the accessors for any size.
(define (extremes-agree? size signed? ref set native-ref native-set)
  (let* ((bits (* 8 size))
         (low (if signed? (- (expt 2 (- bits 1))) 0))
         (any-ref (if signed? bytevector-sint-ref bytevector-uint-ref))
         (b (make-bytevector size 0)))
    (define (agrees? n)
      (and (begin (set b 0 n 'big) (= n (ref b 0 'big) (any-ref b 0 'big size)))
           (begin (set b 0 n 'little) (= n (ref b 0 'little) (any-ref b 0 'little size)))
           (begin (native-set b 0 n) (= n (native-ref b 0) (ref b 0 (native-endianness))))))
    (and (agrees? low) (agrees? 1) (agrees? (+ low (expt 2 bits) -1)))))
(show (extremes-agree? 2 #f bytevector-u16-ref bytevector-u16-set!
                       bytevector-u16-native-ref bytevector-u16-native-set!)
      (extremes-agree? 2 #t bytevector-s16-ref bytevector-s16-set!
                       bytevector-s16-native-ref bytevector-s16-native-set!)
      (extremes-agree? 4 #f bytevector-u32-ref bytevector-u32-set!
                       bytevector-u32-native-ref bytevector-u32-native-set!)
      (extremes-agree? 4 #t bytevector-s32-ref bytevector-s32-set!
                       bytevector-s32-native-ref bytevector-s32-native-set!)
      (extremes-agree? 8 #f bytevector-u64-ref bytevector-u64-set!
                       bytevector-u64-native-ref bytevector-u64-native-set!)
      (extremes-agree? 8 #t bytevector-s64-ref bytevector-s64-set!
                       bytevector-s64-native-ref bytevector-s64-native-set!))
;=> #t #t #t #t #t #t

(define wide (make-bytevector 10 0))
(bytevector-sint-set! wide 0 -2 'big 10)
(show (bytes wide) (bytevector-sint-ref wide 0 'big 10) (bytevector-uint-ref wide 0 'little 10))
;=> (255 255 255 255 255 255 255 255 255 254) -2 1204203453131759529492479
(bytevector-uint-set! wide 0 (expt 2 64) 'big 10)
(show (bytes wide)) ;=> (0 1 0 0 0 0 0 0 0 0)
(bytevector-sint-set! wide 0 (- (expt 2 79)) 'little 10)
(show (bytes wide)) ;=> (0 0 0 0 0 0 0 0 0 128)
(show (bytes (sint-list->bytevector '(-1 258) 'big 3)) (bytes (uint-list->bytevector '(258) 'little 3)))
;=> (255 255 255 0 1 2) (2 1 0)
(show (bytevector->sint-list #vu8(255 2 3 0 0 1) 'big 3) (bytevector->uint-list #vu8(255 2) 'little 1))
;=> (-65021 1) (255 2)

(bytevector-ieee-double-set! b 0 -1.5 'big)
(show (bytes b) (bytevector-ieee-double-ref b 0 'big)) ;=> (191 248 0 0 0 0 0 0) -1.5
(bytevector-ieee-single-set! b 4 1/10 'little)
(show (bytes b) (bytevector-ieee-single-ref b 4 'little))
;=> (191 248 0 0 205 204 204 61) 0.10000000149011612
(bytevector-ieee-double-native-set! b 0 1e300)
(show (= 1e300 (bytevector-ieee-double-native-ref b 0))) ;=> #t
(bytevector-ieee-single-native-set! b 0 1e300)
(show (bytevector-ieee-single-native-ref b 0)) ;=> +inf.0

(show (bytes (string->utf16 "a😀")) (bytes (string->utf16 "a" 'little)) (bytes (string->utf16 "")))
;=> (0 97 216 61 222 0) (97 0) ()
(show (bytes (string->utf32 "😀")) (bytes (string->utf32 "a" 'little))) ;=> (0 1 246 0) (97 0 0 0)
(show (utf16->string #vu8(0 97 216 61 222 0)) (utf16->string #vu8(97 0 98) 'little)
      (utf32->string #vu8(0 246 1 0) 'little) (utf16->string #vu8()) (utf8->string (string->utf8 "é")))
;=> "a😀" "a" "😀" "" "é"

;; A byte-order mark overrules the endianness, unless that is mandatory. Only the first is a mark.
(show (utf16->string #vu8(255 254 104 0) 'big) (utf16->string #vu8(254 255 0 104) 'little)
      (utf16->string #vu8(255 254 104 0)) (utf32->string #vu8(255 254 0 0 104 0 0 0) 'big)
      (utf32->string #vu8(0 0 254 255 0 0 0 104) 'little) (utf16->string #vu8(255 254) 'big))
;=> "h" "h" "h" "h" "h" ""
(show (utf16->string #vu8(254 255 0 97) 'big #t) (utf16->string #vu8(254 255 254 255) 'big)
      (utf32->string #vu8(0 0 254 255) 'big #t))
;=> "\xfeff;a" "\xfeff;" "\xfeff;"
