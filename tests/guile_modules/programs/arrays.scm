;; Arrays, bit vectors and typed vectors.
(use-modules (srfi srfi-4) (srfi srfi-4 gnu) (rnrs bytevectors))

(define-syntax-rule (show expression ...)
  (begin (begin (write (catch #t (lambda () expression) (lambda (key . _) key))) (newline)) ...))

(define (reread text) (call-with-input-string text read))
(define (grid) (list->array 2 '((1 2 3) (4 5 6))))
(define (after change object) (change object) object)

;; Literals and printing.
(show '#2((a b) (c "d")) '#0(x) '#1(1 2) '#1@1(1 2) '#@-1(1) '#2@1@-2((1) (2)) '#2:0:2() '#2(() ())
      '#3(((1 2) (3 4)) ((5 6) (7 8))) '#3:2:0:1(() ()) '#2() #f64(1 2.5) #f32(0.1) #s8(-128) #u16()
      #u64(18446744073709551615) #c64(1+2i) '#2f64((1 2)) '#2u8((1)) '#2vu8((1)) '#2a((#\a))
      '#1a(#\a) '#2b((#t #f)) '#0f64(1) #* #*10110 (vector '#2((#(1) (2 . 3)))))
(show (map (lambda (text) (false-if-exception (reread text)))
           '("#2((1) (2 3))" "#s8(128)" "#f64(a)" "#0()" "#2@1((1))" "#1:3(1)" "#1x(1)" "#2(1)")))

;; Making and asking.
(show (make-array 0 2 '(1 2)) (make-array 'x) (make-typed-array 'f32 1 2)
      (make-typed-array 'a #\x 2)
      (make-typed-array 'b #t 3) (make-typed-array 's8 200 1) (list->array '(1 (0 1)) '((a b)))
      (list->typed-array 'u16 2 '((1) (2))) (list->array 2 '((1) ())) (list->array 0 'x)
      (map array? (list "" #() #* #vu8() '() 1))
      (map array-type (list "" #() #* #vu8() #u8() #c32()))
      (map array-type-code (list "" #() #* #vu8() #u8() #c32())) (typed-array? #f64() 'f64)
      (array-shape '#2@1@0((1 2))) (array-dimensions '#2@1@0((1 2))) (array-rank (grid))
      (array-length (grid)) (array->list (grid)) (array->list '#0(1)) (array->list "ab")
      (array-ref (grid) 1 2) (array-ref (grid) 2 0) (array-ref (grid) 1) (array-ref 5 0)
      (array-in-bounds? (grid) 1 2) (array-in-bounds? (grid) 1 3)
      (after (lambda (a) (array-set! a 'x 0 1)) (grid)))

;; Sharing.
(show (transpose-array (grid) 1 0) (transpose-array (grid) 0 0)
      (make-shared-array (grid) (lambda (i) (list 1 (- 2 i))) 3)
      (make-shared-array (grid) (lambda (i j) (list (- i 1) j)) '(1 2) 2)
      (make-shared-array (grid) (lambda (i) (list i 0)) 3) (make-shared-array "abc" list 2)
      (make-shared-array #(1 2) list 0) (shared-array-increments (transpose-array (grid) 1 0))
      (shared-array-offset (array-slice (grid) 1)) (shared-array-root (grid))
      (array-contents (grid)) (array-contents (transpose-array (grid) 1 0))
      (array-slice (grid) 1 1) (array-cell-ref (grid) 1) (array-cell-ref (grid) 1 1)
      (array-cell-set! (grid) #(a b c) 0) (array-cell-set! (grid) 'x 0 0)
      (after (lambda (a) (array-fill! (transpose-array a 0 0) 0)) (grid)))

;; Walks.
(show (after (lambda (a) (array-map! a + (grid) (grid))) (make-typed-array 'f64 0 2 2))
      (after (lambda (a) (array-map! a (const 1))) (grid)) (array-map! (grid) - '#2((1)))
      (after (lambda (a) (array-index-map! a list)) (make-array 0 '(1 2) 2))
      (after (lambda (a) (array-copy! '#2((a) (b)) a)) (grid))
      (with-output-to-string (lambda () (array-for-each display (transpose-array (grid) 1 0))))
      (with-output-to-string (lambda () (array-slice-for-each 1 display (grid)))))

;; Equality.
(show (equal? (grid) (grid)) (equal? (grid) (transpose-array (grid) 1 0))
      (equal? (array-slice (grid) 0) #(1 2 3)) (equal? "ab" (make-shared-array "abc" list 2))
      (equal? '#1@1(1) #(1)) (equal? #u8(1) #vu8(1)) (equal? #s8(1) #u8(1)) (equal? #f64(1) #f64(1))
      (bytevector=? #s8(1) #vu8(1)) (equal? #*10 #*10) (equal? #*10 #*100)
      (array-equal? (grid) (grid) (grid))
      (hash-ref (after (lambda (t) (hash-set! t (bitvector #t) 1)) (make-hash-table)) #*1))

;; Bit vectors.
(define (bits) (list->bitvector '(#t #f #t #t #f #f #f #f #t #f)))
(show (bits) (make-bitvector 9 #t) (bitvector->list #*10) (bitvector-count (bits))
      (bitvector-position (bits) #t 4) (bitvector-position (bits) #t 9) (bitvector-copy (bits) 2 9)
      (bitvector-bit-set? (bits) 8) (bitvector-bit-clear? (bits) 8) (bitvector-bit-set? (bits) 10)
      (equal? (after bitvector-flip-all-bits! (bits)) #*0100111101)
      (bitvector-count (after bitvector-set-all-bits! (bits))) (bitvector-count-bits (bits) #*111)
      (after (lambda (b) (bitvector-set-bits! b #*01) (bitvector-clear-bit! b 0)) (bits))
      (after (lambda (b) (bitvector-clear-bits! b #*111) (bitvector-set-bit! b 9)) (bits)))

;; Typed vectors.
(show (make-s16vector 2 -1) (f32vector 1 1/2) (u32vector->list #u32(1 2)) (list->s64vector '(-1))
      (u8vector? #u8(1)) (u8vector? #vu8(1)) (bytevector? #f64()) (bytevector-length #f64(1 2))
      (u16vector-ref #vu8(1 1) 0) (u16vector-ref #u16(1) 1) (u16vector 65536) (f64vector 'x)
      (c64vector-ref (c64vector 1 +i) 1) (any->s8vector #(1 2)) (f64vector-copy #f64(1 2 3) 1)
      (after (lambda (v) (u16vector-copy! v 1 #u16(7 8) 1)) (make-u16vector 3 0))
      (srfi-4-vector-type-size #c32())
      (bytevector->u8-list (uniform-array->bytevector '#2s8((-1)))))

;; Any array of one dimension can be sorted.
(show (sort #f64(3 1 2) <) (sort '#1@1(2 1) <) (sorted? #u8(2 1) <) (sort "ba" char<?)
      (after (lambda (a) (sort! (array-slice a 1) >)) (grid)) (make-generalized-vector 's8 2 1)
      (f64vector? (after random:hollow-sphere! (make-f64vector 3))))
