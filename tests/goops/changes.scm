;; Dispatchers are compiled once they are busy, and native code inlines them. Whatever changes after
;; that must still be seen.
(use-modules (oop goops))

(define (show value) (write value) (newline))

;; Gives the last value.
(define (often thunk)
  (do ((i 0 (+ i 1)) (value #f (thunk))) ((= i 300) value)))

(define-class <shape> () (size #:init-keyword #:size #:init-value 1 #:accessor size))
(define-class <square> (<shape>))
(define-method (area (shape <shape>)) (size shape))
(define (square-area) (area (make <square> #:size 3)))
(show (often square-area))  ;=> 3

;; A new method, and one that replaces another.
(define-method (area (square <square>)) (* (next-method) (next-method)))
(show (often square-area))  ;=> 9
(define-method (area (shape <shape>)) (+ (size shape) 1))
(show (often square-area))  ;=> 16

;; A method for `initialize`, after the constructor was compiled without one.
(define-method (initialize (square <square>) initargs)
  (next-method)
  (set! (size square) (* 2 (size square))))
(show (often square-area))  ;=> 49

;; A method that is added in the middle of a loop that calls its generic.
(define-method (step (n <number>)) 1)
(show (do ((i 0 (+ i 1)) (sum 0 (+ sum (step i)))) ((= i 1500) sum)
        (when (= i 1400)
          (add-method! step (method ((n <integer>)) 1000)))))  ;=> 101400

;; A class that is met late, a count of arguments likewise, and a slot that is unbound late.
(define-class <blank> () (size #:accessor size))
(define (size-or-key object) (catch #t (lambda () (size object)) (lambda (key . rest) key)))
(define blank (make <blank>))
(define-method (step a b . more) more)
(show (often (lambda () (size-or-key (make <shape>)))))  ;=> 1
(show (list (size-or-key blank) (size-or-key 5) (step 1 2 3)))  ;=> (goops-error goops-error (3))

;; More classes than a dispatcher compiles.
(define many (map (lambda (n) (make (class (<shape>)) #:size n)) (iota 70)))
(show (apply + (map area (append many many many))))  ;=> 7455

;; An instance that changes class between two uses in one procedure.
(define-class <egg> () (legs #:init-value 0 #:getter legs) #:metaclass <redefinable-class>)
(define-class <hen> () (name #:init-value 'hen) (legs #:getter legs)
  #:metaclass <redefinable-class>)
(define-method (noise (egg <egg>)) 'none)
(define-method (noise (hen <hen>)) (slot-ref hen 'name))
(define (hatch)
  (let* ((bird (make <egg>)) (before (noise bird)))
    (change-class bird <hen>)
    (list before (noise bird) (is-a? bird <egg>) (legs bird))))
(show (often hatch))  ;=> (none hen #f 0)

;; A class that is redefined under code that uses its slots.
(define egg (make <egg>))
(define (egg-facts) (list (legs egg) (slot-exists? egg 'shell) (is-a? egg <hen>)))
(show (often egg-facts))  ;=> (0 #f #f)
(define-class <egg> (<hen>) (shell #:init-value 'white) (legs #:init-value 9 #:getter legs))
(show (often egg-facts))  ;=> (0 #t #t)

;; A built-in that gets methods after it was compiled, at a call that also meets numbers.
(define (add a b) (+ a b))
(show (often (lambda () (add (expt 10 20) 1))))  ;=> 100000000000000000001
(define-method (+ (a <shape>) (b <number>)) (make <shape> #:size (+ (size a) b)))
(define-method (< (a <shape>) (b <shape>)) (and (< (size a) (size b)) 'yes))
(define (grow shape) (+ shape 1))
(show (often (lambda () (size (grow (add (make <shape>) 1))))))  ;=> 3
(show (list (add 1 2) (grow 1/2) (size (1+ (make <shape>)))))  ;=> (3 3/2 2)
(define small (make <shape>))
(show (often (lambda () (list (< small (grow small)) (>= small (grow small))))))  ;=> (#t #f)

;; A generic's procedure and an accessor's setter are slots that a program can set.
(define (resize!) (set! (size small) 5))
(show (often resize!))  ;=> 5
(slot-set! size 'setter (lambda (shape value) 'ignored))
(show (resize!))  ;=> ignored
(slot-set! area 'procedure (lambda (shape) 'replaced))
(show (square-area))  ;=> replaced

;; A program's own answer to a call that no method fits.
(define-method (no-applicable-method (generic <generic>) (arguments <pair>)) (cons 'none arguments))
(show (often (lambda () (step 'x))))  ;=> (none x)
