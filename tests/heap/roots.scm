;; Each kind of root has a name, and so has each step from it.
(use-modules (sonde profile) (ice-9 threads))

(define (field row name) (assq-ref row name))

(define (path-from row)
  (cons (field row 'name)
        (if (null? (field row 'children)) '() (path-from (car (field row 'children))))))

(define (show-largest)
  (let ((row (car (profile-retainers (heap-profile #:report? #f)))))
    (write (cons* (field row 'kind) (field row 'shared-with) (path-from row)))
    (newline)))

(define (big) (make-vector 50000 0))

(define (work data)
  (show-largest)
  (vector-length data))
(work (big))
;=> (frame #f work data vector)

(define saved #f)
(define (suspend data)
  (call/cc (lambda (k) (set! saved k)))
  (vector-length data))
(suspend (big))
(show-largest)
;=> (variable #f saved continuation suspend data vector)
(set! saved #f)

;; Native code has the value of a variable built in, but lets go of it when that changes.
(define table (big))
(define (peek i) (vector-ref table i))
(do ((i 0 (+ i 1))) ((= i 2000)) (peek i))
(show-largest)
;=> (variable #f table vector)
(define table #f)

;; What imports a variable does not share its value.
(define-library (store)
  (import (scheme base))
  (export stock)
  (begin (define stock (make-vector 40000 0))))
(import (store))
(vector-length stock)
(show-largest)
;=> (variable #f stock vector)

(define weak (make-weak-key-hash-table))
(hashq-set! weak (make-vector 45000 0) 0)

(define gate (make-mutex))
(define has-begun #f)
(define (worker)
  (let ((data (big)))
    (set! has-begun #t)
    (lock-mutex gate)
    (vector-length data)))
(lock-mutex gate)
(define thread (call-with-new-thread worker))
(do () (has-begun) (yield))
(show-largest)
;=> (thread #f worker worker data vector)
(unlock-mutex gate)
(join-thread thread)

;; A weak reference holds nothing.
(show-largest)
;=> (variable #f stock vector)

(define guardian (make-guardian))
(guardian (big))
(show-largest)
;=> (runtime #f <guardians> vector)
