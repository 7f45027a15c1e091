#!r6rs
(import (rnrs) (rnrs mutable-strings) (rnrs r5rs) (rnrs eval) (srfi :8) (garden plots ((>= 1))))

(define (show . values) (write values) (newline))
(define-syntax all (syntax-rules () ((_ form) (receive results form results))))
(define-syntax raised (syntax-rules () ((_ form) (guard (c (#t c)) form))))

;; Libraries.
(let ((a 1) (b 2))
  (swap! a b)
  (show a b (twice 4) (eval '(div 7 2) (environment '(rnrs base))) (force (delay (modulo 7 2)))))

;; The definitions in a let-syntax belong to the scope around it.
(let-syntax ((define-twice (syntax-rules () ((_ name x) (define name (twice x))))))
  (define-twice six 3))
(show six (flnumerator +inf.0) (fldenominator -inf.0))

;; Records.
(define-record-type bed
  (parent plot)
  (fields (mutable crop) name)
  (protocol (lambda (new) (lambda (side crop) ((new 'bed side side) crop 'own)))))
(define-record-type (frame new-frame is-frame?)
  (parent bed)
  (sealed #t)
  (opaque #t)
  (nongenerative frame-uid)
  (fields (immutable glass glass))
  (protocol (lambda (new) (lambda () ((new 1 'cress) 'thin)))))
(define-record-type point (fields x y))
(define-record-type point3 (parent point) (fields z))
(let ((bed (make-bed 3 'leek)) (frame (new-frame)))
  (bed-crop-set! frame 'mint)
  (show bed (plot? bed) (plot-area bed) (name-of bed) (bed-name bed) (bed-crop frame) (glass frame)
        (is-frame? bed) (record? bed) (record? frame) (make-point3 1 2 3)
        (assertion-violation? (raised (glass bed)))))
(let ((type (record-rtd (make-bed 1 'pea))))
  (show (record-type-name (record-type-parent type)) (record-type-field-names type)
        (record-field-mutable? type 0) (record-field-mutable? type 1) (record-type-sealed? type)
        (record-type-generative? type) (record-type-uid (record-type-descriptor frame))
        (assertion-violation? (raised (record-mutator type 1)))))
(let* ((type (make-record-type-descriptor 'tub (record-type-descriptor plot) #f #f #f
                                          '#((mutable soil))))
       (make (record-constructor
              (make-record-constructor-descriptor type (record-constructor-descriptor plot)
                                                  (lambda (new) (new 'tub 2 2)))))
       (tub (make 'loam)))
  ((record-mutator type 0) tub 'clay)
  (show tub ((record-accessor type 0) tub) ((record-predicate type) tub)))

;; Conditions.
(define-condition-type &frost &warning make-frost frost? (degrees frost-degrees))
(let ((c (raised (error 'water "dry" 1 2))))
  (show (error? c) (violation? c) (condition-who c) (condition-message c) (condition-irritants c)
        (length (simple-conditions c))))
(show (assertion-violation? (raised (assertion-violation #f "no")))
      (who-condition? (raised (assertion-violation #f "no")))
      (assertion-violation? (raised (assert (= 1 2)))) (assertion-violation? (raised (car 0)))
      (with-exception-handler frost-degrees
        (lambda () (+ 1 (raise-continuable (condition (make-frost 3) (make-who-condition 'sky))))))
      (non-continuable-violation? (raised (with-exception-handler list (lambda () (raise 1)))))
      (i/o-file-does-not-exist-error? (raised (open-input-file "no such file")))
      (syntax-violation-form (raised (syntax-violation 'dig "bad" '(dig 1)))))

;; Hash tables.
(let ((table (make-hashtable string-ci-hash string-ci=?)) (numbers (make-eqv-hashtable 10)))
  (hashtable-set! table "Oak" 1)
  (hashtable-update! table "OAK" (lambda (n) (+ n 1)) 0)
  (hashtable-set! numbers 1.5 'a)
  (hashtable-set! numbers 2 'b)
  (hashtable-delete! numbers 2)
  (let ((copy (hashtable-copy table)))
    (hashtable-clear! table)
    (show (all (hashtable-entries copy)) (hashtable-size table) (hashtable-ref numbers 1.5 #f)
          (hashtable-contains? numbers 2) (hashtable-keys numbers) (hashtable-mutable? copy)
          (hashtable-hash-function numbers) (= (equal-hash '(1 "a")) (equal-hash (list 1 "a")))
          (assertion-violation? (raised (hashtable-set! copy "Elm" 1))))))

;; Enumerations, numbers and text.
(define-enumeration season (spring summer autumn winter) seasons)
(show (enum-set->list (enum-set-complement (seasons summer winter))) (season spring))
(show (fx+ 1 2) (fx- 1) (all (fx+/carry (greatest-fixnum) (greatest-fixnum) 2))
      (all (fx*/carry 2 3 4))
      (implementation-restriction-violation? (raised (fx* (least-fixnum) 2)))
      (assertion-violation? (raised (fx+ 1.0 2))) (fl+ 1.0 2.5) (flsqrt 4.0) (fixnum->flonum 3))
(let ((text (string-copy "wild rose")))
  (string-set! text 0 #\m)
  (show (string-titlecase text) (char-general-category #\a) (string-normalize-nfd "a")))

;; Ports.
(let-values (((port extract) (open-string-output-port)))
  (put-datum port '(a "b"))
  (put-string port " c")
  (show (get-datum (open-string-input-port (extract)))))
(let* ((utf-8 (make-transcoder (utf-8-codec)))
       (bytes (string->bytevector (string (integer->char 955) #\x #\newline #\y) utf-8))
       (port (transcoded-port (open-bytevector-input-port bytes) utf-8)))
  (show (bytevector->u8-list bytes) (string-length (get-line port)) (get-string-all port)))
