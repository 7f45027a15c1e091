(use-modules (oop goops) (goops show))

;;; Metaclasses.

(define-class <counting> (<class>)
  (made #:init-value 0)
  (label #:init-keyword #:label #:getter label))

(define-method (make (class <counting>) . initargs)
  (slot-set! class 'made (+ (slot-ref class 'made) 1))
  (next-method))

(define-class <logging> (<class>))

(define-method (compute-slots (class <logging>))
  (reverse (next-method)))

(define-method (compute-get-n-set (class <logging>) slot)
  (if (eq? (slot-definition-allocation slot) #:logged)
      (list (lambda (object) (car (slot-ref object 'log)))
            (lambda (object value) (slot-set! object 'log (cons value (slot-ref object 'log)))))
      (next-method)))

(define-method (compute-getter-method (class <logging>) slot)
  (let ((name (slot-definition-name slot)))
    (make <method> #:specializers (list class)
          #:procedure (lambda (object) (list name (slot-ref object name))))))

(define-class <counted> () #:metaclass <counting> #:label "counted")
(define-class <logged> ()
  (log #:init-value '())
  (level #:allocation #:logged #:accessor level)
  #:metaclass <logging>)
(define-class <both> (<counted> <logged>))
(define logged (make <logged>))

(show (label <counted>) (begin (make <counted>) (make <counted>) (slot-ref <counted> 'made))
      (begin (set! (level logged) 1) (set! (level logged) 2) (level logged)) (slot-ref logged 'log)
      (names (class-direct-supers (class-of <both>))) (names (class-slots <logged>))
      (eq? (class-of <both>) (ensure-metaclass (list <counted> <logged>)))
      (make (class (<class>) name)))

(define-class <backwards> (<class>))
(define-method (compute-cpl (class <backwards>))
  (append (list class) (reverse (class-direct-supers class)) (list <object> <top>)))
(define-class <left> ())
(define-class <right> ())
(define-method (side (object <left>)) 'left)
(define-method (side (object <right>)) 'right)

(show (side (make (class (<left> <right>))))
      (side (make (class (<left> <right>) #:metaclass <backwards>))))

;;; Instances.

(define-class <pooled> (<class>))
(define-class <single> () (uses #:init-value 0 #:accessor uses) #:metaclass <pooled>)
(define the-one (make <single>))
(define-method (allocate-instance (class <pooled>) initargs) the-one)

(define-class <positional> () (x #:init-value 'default #:init-keyword #:x #:accessor x))
(define-method (initialize (object <positional>) initargs)
  (set! (x object) 'early)
  (next-method object (if (null? initargs) '() (list #:x initargs))))

(define-class <lenient> () (x #:getter x))
(define-method (slot-unbound (object <lenient>)) 'unbound)
(define-method (slot-missing (class <class>) (object <lenient>) name) (list 'missing name))

(define-class <adder> (<applicable-struct>) (step #:init-keyword #:step))
(define-method (initialize (adder <adder>) initargs)
  (next-method)
  (slot-set! adder 'procedure (lambda (n) (+ n (slot-ref adder 'step)))))

(show (eq? (make <single>) the-one) (x (make <positional> 1 2 3)) (x (make <positional>))
      (x (make <lenient>)) (slot-ref (make <lenient>) 'y) ((make <adder> #:step 2) 3)
      (let ((first (make <applicable-struct-with-setter> #:procedure car #:setter set-car!))
            (pair (list 1)))
        (set! (first pair) 2)
        (first pair)))

;;; Generic functions.

(define-class <reversed> (<generic>))
(define-method (compute-applicable-methods (generic <reversed>) arguments)
  (and=> (next-method) reverse))
(define-method (no-next-method (generic <reversed>) arguments) '())

(define order (make <reversed> #:name 'order))
(define-method (order (n <integer>)) (cons 'integer (next-method)))
(define-method (order (n <number>)) (cons 'number (next-method)))

(show (order 1) (order 1.) (order 'x)
      (map (lambda (method) (names (method-specializers method)))
           (sort-applicable-methods order (generic-function-methods order) '(1))))
