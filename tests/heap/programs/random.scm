;; Makes random heaps. For each variable in turn, it prints what a census says that the variable
;; retains, and what a collection frees once it is cleared.
(use-modules (sonde profile))

(define-record-type <node> (make-node left right) node? (left left set-left!) (right right set-right!))

(define a #f) (define b #f) (define c #f) (define d #f) (define e #f)
(define setters
  `((a . ,(lambda (x) (set! a x))) (b . ,(lambda (x) (set! b x))) (c . ,(lambda (x) (set! c x)))
    (d . ,(lambda (x) (set! d x))) (e . ,(lambda (x) (set! e x)))))

;; Gives a continuation whose frame holds x.
(define (suspended x)
  (call-with-prompt 'tag (lambda () (abort-to-prompt 'tag) (list x)) (lambda (k) k)))

;; Gives an object, and a procedure that makes it refer to another.
(define (random-object earlier)
  (case (random 9)
    ((0) (let ((p (cons #f earlier))) (cons p (lambda (x) (set-car! p x)))))
    ((1) (let ((p (cons #f #f))) (cons p (lambda (x) (set-cdr! p x)))))
    ((2) (let ((v (make-vector (if (zero? (random 200)) 600000 (+ 1 (random 6))) #f)))
           (cons v (lambda (x) (vector-set! v (random (vector-length v)) x)))))
    ((3) (let ((n (make-node #f #f)))
           (cons n (lambda (x) ((if (zero? (random 2)) set-left! set-right!) n x)))))
    ((4) (let ((held #f)) (cons (lambda () held) (lambda (x) (set! held x)))))
    ((5) (let ((t (make-hash-table))) (cons t (lambda (x) (hashv-set! t (random 20) x)))))
    ((6) (cons (suspended earlier) values))
    ((7) (cons (delay earlier) values))
    (else (cons (if (zero? (random 2)) (make-string (random 30)) (make-bytevector (random 30)))
                values))))

(define (build! size)
  (let ((objects (make-vector size '(#f))))
    (define (pick limit) (vector-ref objects (random limit)))
    (do ((i 0 (+ i 1))) ((= i size))
      (vector-set! objects i (random-object (car (pick (+ i 1))))))
    (do ((links (+ size (random (* 3 size))) (- links 1))) ((= links 0))
      ((cdr (pick size)) (car (pick size))))
    (for-each (lambda (setter) ((cdr setter) (car (pick size)))) setters)))

(define (bytes-in-use)
  (gc)
  (assq-ref (gc-stats) 'heap-size))

(define (bytes-of rows)
  (apply + (map (lambda (row) (assq-ref row 'bytes)) rows)))

(define (retained-by name)
  (bytes-of (filter (lambda (row) (and (eq? (assq-ref row 'name) name) (not (assq-ref row 'shared-with))))
                    (profile-retainers (heap-profile #:report? #f)))))

(define (freed-by clear!)
  (let ((before (bytes-in-use)))
    (clear! #f)
    (- before (bytes-in-use))))

(define (compare! setter)
  (let ((retained (retained-by (car setter))))
    (format #t "~a ~a\n" retained (freed-by (cdr setter)))))

(set! *random-state* (seed->random-state 20))
(do ((round 0 (+ round 1))) ((= round (string->number (cadr (command-line)))))
  (build! (+ 2 (random 150)))
  (for-each compare! setters))
