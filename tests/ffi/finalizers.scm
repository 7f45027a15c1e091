;; Finalizers, and how long what a pointer stands for lives.
(include "files/show.scm")

(define finalized '())
(define note (procedure->pointer void (lambda (pointer)
                                        (set! finalized (cons (pointer-address pointer) finalized)))
                                 '(*)))
(define (collected)
  (gc)
  (let ((addresses (c-sort finalized -)))
    (set! finalized '())
    addresses))

(define kept (make-pointer 1 note))
(define view (pointer->bytevector (make-pointer 2 note) 0))
(make-pointer 3 note)
(make-pointer 0 note)
(let ((twice (make-pointer 4 note)))
  (set-pointer-finalizer! twice note))
(show (collected)) ;=> (3 4 4)
(show (collected)) ;=> ()
(set! kept #f)
(set! view #f)
(show (collected)) ;=> (1 2)

;; A wrapper keeps its pointer, but the table of wrappers keeps neither.
(define-wrapped-pointer-type file file? wrap-file unwrap-file #f)
(define open-file (wrap-file (make-pointer 5 note)))
(show (collected)) ;=> ()
(set! open-file #f)
(show (collected)) ;=> (5)

;; A struct keeps the pointers in it.
(define struct (make-c-struct (list int '(*)) (list 0 (list (make-pointer 6 note)))))
(show (collected)) ;=> ()
(set! struct #f)
(show (collected)) ;=> (6)

;; The memory is still there, and so is a callback that nothing else keeps.
(set-pointer-finalizer! (string->pointer "last words")
                        (procedure->pointer void (lambda (text) (gc) (show (pointer->string text)))
                                            '(*)))
(gc) ;=> "last words"

(define malloc (libc '* "malloc" size_t))
(define free (foreign-library-pointer #f "free"))
(do ((i 0 (+ i 1))) ((= i 200))
  (set-pointer-finalizer! (malloc 100) free))
(gc)

(make-pointer 7 (procedure->pointer void (lambda (pointer) (error "not now" pointer)) '(*)))
(gc) ;! warning: a finalizer failed: not now #<pointer 0x7>

;; A callback may drop the last pointer to itself.
(define once (procedure->pointer int (lambda () (set! once #f) (gc) (gc) 8) '()))
(show ((pointer->procedure int (make-pointer (pointer-address once)) '()))) ;=> 8

(define stale (pointer-address (scm->pointer (list 'dropped))))
(gc)
(define successors (map scm->pointer (map list (iota 8))))
(show-error (pointer->scm (make-pointer stale)))
;=> expected the address that scm->pointer gave for a live object as argument 1, got #<pointer <*>>
