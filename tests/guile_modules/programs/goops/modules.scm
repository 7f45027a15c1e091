(define-module (goops modules)
  #:use-module (oop goops)
  #:use-module (oop goops accessors)
  #:use-module (oop goops active-slot)
  #:use-module (oop goops composite-slot)
  #:use-module (oop goops describe)
  #:use-module (system foreign-object)
  #:use-module (goops show)
  #:use-module ((goops flat) #:hide (abs))
  #:use-module (goops deep)
  #:duplicates (merge-generics))

;;; Merging.

(define-method (norm (n <number>)) (abs n))

(show (x (make <flat>)) (x (make <deep>)) (map norm (list (make <flat>) (make <deep>) -1))
      (let ((deep (make <deep>))) (set! (x deep) 1) (x deep))
      (names (list (class-of x) (class-of norm)))
      ((@ (goops flat) abs) -4) ((@ (goops flat) abs) -.5)
      ((@ (goops flat) norm) -4) ((@ (goops flat) norm) (make <deep>)))

;;; Guile's modules.

(define-class-with-accessors-keywords <size> () width (height #:init-value 2))

(define-class <watched> ()
  (level #:allocation #:active #:init-value 1 #:accessor level
         #:after-slot-set! (lambda (object value) (display (list 'set value))))
  #:metaclass <active-class>)

(define-class <framed> ()
  (inner #:init-form (make <size> #:width 5))
  (width #:allocation #:propagated #:propagate-to '(inner) #:accessor width)
  #:metaclass <composite-class>)

(define-foreign-object-type <handle> make-handle (address))

(show (height (make <size>)) (width (make <framed>)) (address (make-handle 12))
      (let ((watched (make <watched>))) (set! (level watched) 2) (level watched)))

(describe 1/2)
(describe (class () side #:name '<bare>))
