;; Pointers, and memory seen through them.
(include "files/show.scm")

(show %null-pointer (make-pointer 255) (make-pointer (- (expt 2 64) 1)))
;=> #<pointer 0x0> #<pointer 0xff> #<pointer 0xffffffffffffffff>
(show (pointer-address (make-pointer (expt 2 63))) (eq? (make-pointer 0) %null-pointer))
;=> 9223372036854775808 #t
(show (equal? (make-pointer 7) (make-pointer 7)) (eqv? (make-pointer 7) (make-pointer 7))
      (equal? (make-pointer 7) (make-pointer 8))
      (equal? (list (make-pointer (expt 2 63))) (list (make-pointer (expt 2 63)))))
;=> #t #f #f #t
(show (pointer? %null-pointer) (pointer? 0) (null-pointer? %null-pointer) (null-pointer? (make-pointer 1)))
;=> #t #f #t #f

(define table (make-hash-table))
(hash-set! table (make-pointer 7) 'seven)
(show (hash-ref table (make-pointer 7)) (hash-ref table (make-pointer 8))) ;=> seven #f
(define (key-of thunk) (catch #t thunk (lambda (key . arguments) key)))
(show (key-of (lambda () (dereference-pointer %null-pointer)))
      (key-of (lambda () (pointer-address 1)))
      (key-of (lambda () (dynamic-link "no-such-library"))))
;=> null-pointer-error wrong-type-arg misc-error

(show (map sizeof (list int8 short int long float double size_t '* complex-double)))
;=> (1 2 4 8 4 8 8 8 16)
(show (sizeof (list int8 double int8)) (sizeof (list (list int16 int8) int8))
      (alignof (list int8 int32)) (alignof complex-float))
;=> 24 6 4 4

;; A lent bytevector stays in place, and both sides see each other's writes.
(define bytes (u8-list->bytevector '(1 2 3 4)))
(define address (pointer-address (bytevector->pointer bytes)))
(gc)
((libc '* "memset" '* int size_t) (make-pointer (+ address 1)) 9 2)
(show (bytevector->u8-list bytes) (- (pointer-address (bytevector->pointer bytes 3)) address))
;=> (1 9 9 4) 3
(define view (pointer->bytevector (bytevector->pointer bytes) 2 2))
(bytevector-u8-set! view 1 7)
(show (bytevector->u8-list bytes) (equal? view #vu8(9 7))) ;=> (1 9 9 7) #t
(show (bytevector-length (pointer->bytevector (bytevector->pointer bytes) 2 0 'u16))) ;=> 4
(show (- (pointer-address (bytevector->pointer view)) address)) ;=> 2

;; A view keeps its pointer alive, and that its bytevector.
(define orphan (pointer->bytevector (string->pointer "kept") 4))
(gc)
(show (utf8->string orphan)) ;=> "kept"

(show (pointer->string (string->pointer "añ😀")) (pointer->string (string->pointer "abc") 2)
      (pointer->string (string->pointer "")))
;=> "añ😀" "ab" ""
(show (bytevector->u8-list (pointer->bytevector (string->pointer "é" "ISO-8859-1") 2))
      (pointer->string (string->pointer "é" "ISO-8859-1") -1 "ISO-8859-1")
      (pointer->string (string->pointer "é!" "UTF-16LE") 4 "UTF-16LE")
      (pointer->string (string->pointer "" "ISO-8859-1") -1 "ISO-8859-1"))
;=> (233 0) "é" "é!" ""

(define types (list int8 (list double '*) uint16 complex-float))
(define struct (make-c-struct types (list -1 (list 2 (make-pointer 3)) 65535 1+2i)))
(show (parse-c-struct struct types)) ;=> (-1 (2.0 #<pointer 0x3>) 65535 1.0+2.0i)
(show (dereference-pointer (make-pointer (+ (pointer-address struct) 16)))) ;=> #<pointer 0x3>

(define object (list 1 2))
(define handle (scm->pointer object))
(gc)
(show (eq? object (pointer->scm (make-pointer (pointer-address handle))))
      (pointer->scm (scm->pointer 0)) (null-pointer? (scm->pointer 0)))
;=> #t 0 #f

;; An object has one address, which outlasts the pointers that were made from it.
(define lent (list (list 'data) "text" 'name -7 1.5 1e300 #\a #f car))
(define addresses (map (lambda (object) (pointer-address (scm->pointer object))) lent))
(gc)
(gc)
(show (map (lambda (object address) (eqv? object (pointer->scm (make-pointer address))))
           lent addresses)
      (equal? (map scm->pointer lent) (map make-pointer addresses)))
;=> (#t #t #t #t #t #t #t #t #t) #t

(define-wrapped-pointer-type window window? wrap-window unwrap-window
  (lambda (window port) (display "#<window>" port)))
(define-wrapped-pointer-type door door? wrap-door unwrap-door
  (lambda (door port) (display "#<door>" port)))
(define first-window (wrap-window (make-pointer 16)))
(do ((i 100 (+ i 1))) ((= i 200)) (wrap-window (make-pointer i)))
(gc)
(show (window? first-window) (door? first-window) (window? (make-pointer 16))
      (unwrap-window first-window) (unwrap-window (wrap-window (make-pointer 150))))
;=> #t #f #f #<pointer 0x10> #<pointer 0x96>
(show first-window) ;=> #<window>
(show (eq? first-window (wrap-window (make-pointer 16)))
      (eq? first-window (wrap-window (make-pointer 17)))
      (door? (wrap-door (make-pointer 16))))
;=> #t #f #t
