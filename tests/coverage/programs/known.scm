;; A comment that starts with a number gives its line's count. Each T/F after that gives how often a
;; test on the line was true and false. Lines without one have no code.
(use-modules (ice-9 match))

(define (fibo n)                                        ; 21891
  (if (< n 2)                                           ; 21891 10946/10945
      n                                                 ; 10946
      (+ (fibo (- n 1)) (fibo (- n 2)))))               ; 10945
(fibo 20)                                               ; 1

(define (never x)                                       ; 0
  (if x 1 2))                                           ; 0 0/0

;; Jumps whose target is shared.
(define tally 0)                                        ; 1
(define (sift i)                                        ; 3000
  (when (zero? (modulo i 3))                            ; 3000 1000/2000
    (set! tally (+ tally 1)))                           ; 1000
  (unless (or (odd? i) (> i 99))                        ; 3000 2950/50 1500/1500
    (set! tally 0))                                     ; 50
  (and                                                  ; 3000
   (even? i)                                            ; 3000 1500/1500
   (or (memv i '(2 4)) 'other)))                        ; 1500 2/1498
(do ((i 0 (+ i 1)))                                     ; 3000
    ((= i 3000))                                        ; 3001 1/3000
  (sift i))                                             ; 3000

;; A clause is one test, however many jumps it takes.
(define (classify x)                                    ; 2500
  (cond                                                 ; 2500
   ((number? x)                                         ; 2500 1500/1000
    (case x                                             ; 1500
      ((1 2) 'small)                                    ; 1500 1000/500
      ((3) 'three)                                      ; 500 0/500
      (else 'large)))                                   ; 500
   ((assq x '((a . 1))) => cdr)                         ; 1000 500/500
   (else
    (match x                                            ; 500
      (('sum a b) (+ a b))                              ; 500 0/500
      (_ 'unknown)))))                                  ; 500
(let loop ((n 500))                                     ; 1
  (when (> n 0)                                         ; 501 500/1
    (for-each classify '(1 2 9 a (sum 1)))              ; 500
    (loop (- n 1))))                                    ; 500

;; A procedure that begins with a loop.
(define fuel 0)                                         ; 1
(define (burn)                                          ; 400
  (while (> fuel 0)                                     ; 2400 2000/400
    (set! fuel (- fuel 1))))                            ; 2000
(for-each (lambda (i) (set! fuel 5) (burn)) (iota 400)) ; 400

;; Errors, escapes and re-entry part the counts of neighbours.
(define (first-of x)                                    ; 2000
  (car x)                                               ; 2000
  (list 'fine))                                         ; 1990
(define (careful i)                                     ; 2000
  (guard (e ((string? e) 'text)                         ; 2000 0/10
            (else
             (list 'failed)))                           ; 10
    (first-of (if (< i 1990) '(1) i))))                 ; 2000 1990/10
(for-each careful (iota 2000))                          ; 1
(define (thrice)                                        ; 300
  (let ((again #f) (n 0))                               ; 300
    (call/cc (lambda (k) (set! again k)))               ; 300
    (set! n (+ n 1))                                    ; 900
    (if (< n 3) (again #f))                             ; 900 600/300
    (list n)))                                          ; 300
(for-each (lambda (i) (thrice)) (iota 300))             ; 300

;; Native code guesses wrong here, at an instruction that it has counted.
(define (double x)                                      ; 1013
  (+ x x))                                              ; 1013
(for-each double (append (iota 1000) '(1.5 1/3 2)))     ; 1

;; A template has the counts of all uses; Sonde's own macros add no tests.
(define-syntax twice
  (syntax-rules ()
    ((_ test action)
     (if test                                           ; 20
         (begin action action)))))                      ; 15
(define (use i)                                         ; 10
  (twice (even? i) (double i))                          ; 10 5/5
  (twice #t (false-if-exception (car i))))              ; 20
(define* (optional a #:optional (b 2) #:key c)          ; 1
  (list a b c))                                         ; 1
(define-record-type point (make-point x y) point?       ; 1
  (x point-x)
  (y point-y))
(define-values (quarter rest) (floor/ 9 4))             ; 1
(define (local-record)                                  ; 1
  (define-record-type unit (make-unit a b) unit?        ; 1
    (a unit-a)
    (b unit-b))
  (make-unit 1 2))                                      ; 1
(local-record)                                          ; 1
(for-each use (iota 10))                                ; 1
(optional 1)                                            ; 1

;; Evaluated data is not text of this file, and freed code keeps its counts.
(eval '((lambda (x) (if x 1 2)) #t))                    ; 1
(for-each (lambda (x)                                   ; 3
            (list x))                                   ; 3
          '(1 2 3))                                     ; 1
(gc)                                                    ; 1

(exit 3)                                                ; 1
(define (too-late)                                      ; 0
  (newline))                                            ; 0
