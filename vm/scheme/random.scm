;;; Random numbers, with Guile's names. A random state is also a random source of SRFI 27. It holds
;;; a generator of vm/builtins/number/random.c.

(define %random-state (%make-record-type 'random-state '(generator)))
(define %make-random-state (%record-constructor %random-state '%make-random-state '(generator)))
(define %random-state? (%record-predicate %random-state 'random-source?))
(define %state-generator (%record-accessor %random-state '%state-generator 'generator))
(define %set-state-generator! (%record-modifier %random-state '%set-state-generator! 'generator))

(define *random-state* (%make-random-state (%seeded-generator "")))

(define-syntax %generator
  (syntax-rules ()
    ((_ who position state)
     (if (%random-state? state)
         (%state-generator state)
         (%wrong-type who position state "a random state")))))

(define (%optional-generator who position optionals)
  (%let-optionals who position optionals ((state *random-state*))
    (%generator who position state)))

;;; States.

(define (seed->random-state seed)
  (unless (or (string? seed) (number? seed))
    (%wrong-type 'seed->random-state 1 seed "a number or a string"))
  (%make-random-state (%seeded-generator (if (string? seed) seed (number->string seed)))))

(define (random-state-from-platform)
  (%make-random-state (%unpredictable-generator)))

(define (copy-random-state . state)
  (%make-random-state (bytevector-copy (%optional-generator 'copy-random-state 1 state))))

(define (%generator->datum generator)
  (list 'xoshiro256** (bytevector-copy generator)))

(define (%datum->generator who position datum)
  (unless (and (list? datum)
               (= (length datum) 2)
               (eq? (car datum) 'xoshiro256**)
               (bytevector? (cadr datum))
               (= (bytevector-length (cadr datum)) 32)
               (not (equal? (cadr datum) (make-bytevector 32 0))))
    (%wrong-type who position datum "a saved random state"))
  (bytevector-copy (cadr datum)))

(define (random-state->datum state)
  (%generator->datum (%generator 'random-state->datum 1 state)))

(define (datum->random-state datum)
  (%make-random-state (%datum->generator 'datum->random-state 1 datum)))

;;; Distributions.

(define (random limit . state)
  (let ((generator (%optional-generator 'random 2 state)))
    (cond ((and (exact-integer? limit) (> limit 0)) (%random-integer generator limit))
          ((and (real? limit) (inexact? limit)) (* limit (%random-real generator)))
          (else (%wrong-type 'random 1 limit "a positive exact integer or an inexact real")))))

(define (random:uniform . state)
  (%random-real (%optional-generator 'random:uniform 1 state)))

(define (random:exp . state)
  (- (log (%random-real (%optional-generator 'random:exp 1 state)))))

;; The transform of Box and Muller.
(define (%random-normal generator)
  (* (sqrt (* -2 (log (%random-real generator))))
     (cos (* 2 (acos -1) (%random-real generator)))))

(define (random:normal . state)
  (%random-normal (%optional-generator 'random:normal 1 state)))

(define (%fill-normal! who vector generator)
  (%check who 1 vector %row? "a vector")
  (%repeat (index (array-length vector))
    (%array-nth-set! vector index (%random-normal generator))))

(define (random:normal-vector! vector . state)
  (%fill-normal! 'random:normal-vector! vector
                 (%optional-generator 'random:normal-vector! 2 state)))

;; Independent normal coordinates point in every direction alike.
(define (%fill-sphere! who vector state solid?)
  (let ((generator (%optional-generator who 2 state)))
    (%fill-normal! who vector generator)
    (let* ((count (array-length vector))
           (norm (sqrt (fold + 0 (map square (array->list vector)))))
           (radius (if solid? (expt (%random-real generator) (/ 1. (max count 1))) 1)))
      (%repeat (index count)
        (%array-nth-set! vector index (* (%array-nth vector index) (/ radius norm)))))))

(define (random:hollow-sphere! vector . state)
  (%fill-sphere! 'random:hollow-sphere! vector state #f))

(define (random:solid-sphere! vector . state)
  (%fill-sphere! 'random:solid-sphere! vector state #t))
