;;; Symbols: logic circuits are simplified by rules, and compared as binary decision diagrams.
;=> (382976 374592 2144 280800 278720 2144)

;; In a pattern, (? name) matches anything, and the same thing wherever the name is repeated.

(define (hole? pattern) (and (pair? pattern) (eq? (car pattern) '?)))

(define (match-pattern pattern form bindings)
  (cond ((not bindings) #f)
        ((hole? pattern)
         (let ((known (assq (cadr pattern) bindings)))
           (if known
               (and (equal? (cdr known) form) bindings)
               (cons (cons (cadr pattern) form) bindings))))
        ((pair? pattern)
         (and (pair? form)
              (match-pattern (cdr pattern) (cdr form)
                             (match-pattern (car pattern) (car form) bindings))))
        (else (and (eqv? pattern form) bindings))))

(define (fill-in template bindings)
  (cond ((hole? template) (cdr (assq (cadr template) bindings)))
        ((pair? template) (map (lambda (part) (fill-in part bindings)) template))
        (else template)))

(define rules
  '(((not #t) #f) ((not #f) #t) ((not (not (? x))) (? x))
    ((and #f (? x)) #f) ((and (? x) #f) #f) ((and #t (? x)) (? x)) ((and (? x) #t) (? x))
    ((or #t (? x)) #t) ((or (? x) #t) #t) ((or #f (? x)) (? x)) ((or (? x) #f) (? x))
    ((xor #f (? x)) (? x)) ((xor (? x) #f) (? x)) ((xor (? x) #t) (not (? x)))
    ((and (? x) (? x)) (? x)) ((or (? x) (? x)) (? x)) ((xor (? x) (? x)) #f)
    ((and (not (? x)) (not (? y))) (not (or (? x) (? y))))
    ((or (and (? x) (? y)) (and (? x) (? z))) (and (? x) (or (? y) (? z))))))

(define (simplify form)
  (if (pair? form)
      (let ((form (cons (car form) (map simplify (cdr form)))))
        (let try ((rules rules))
          (cond ((null? rules) form)
                ((match-pattern (caar rules) form '())
                 => (lambda (bindings) (simplify (fill-in (cadr (car rules)) bindings))))
                (else (try (cdr rules))))))
      form))

(define (count-gates form)
  (if (pair? form) (apply + 1 (map count-gates (cdr form))) 0))

;; Diagrams are shared, so that two of them are the same function exactly when they are `eq?`.

(define-record-type diagram
  (make-diagram serial wire low high)
  diagram?
  (serial diagram-serial)
  (wire diagram-wire)
  (low diagram-low)
  (high diagram-high))

(define (serial-of node) (cond ((diagram? node) (diagram-serial node)) (node 1) (else 0)))

(define (remember! table key compute)
  (let ((known (hash-ref table key 'unknown)))
    (if (eq? known 'unknown)
        (let ((value (compute)))
          (hash-set! table key value)
          value)
        known)))

(define (restrict node wire side)
  (if (and (diagram? node) (= (diagram-wire node) wire)) (side node) node))

(define (top-wire . nodes)
  (apply max (map (lambda (node) (if (diagram? node) (diagram-wire node) -1)) nodes)))

;; Returns a procedure from circuits to diagrams. An input of a circuit is the number of a wire.
(define (make-translator)
  (define nodes (make-equal-table))
  (define choices (make-equal-table))
  (define last-serial 1)
  (define (branch wire low high)
    (if (eq? low high)
        low
        (remember! nodes (list wire (serial-of low) (serial-of high))
                   (lambda ()
                     (set! last-serial (+ last-serial 1))
                     (make-diagram last-serial wire low high)))))
  (define (choose test yes no)
    (cond ((boolean? test) (if test yes no))
          ((eq? yes no) yes)
          (else
           (remember! choices (map serial-of (list test yes no))
                      (lambda ()
                        (let ((wire (top-wire test yes no)))
                          (define (follow side)
                            (choose (restrict test wire side)
                                    (restrict yes wire side)
                                    (restrict no wire side)))
                          (branch wire (follow diagram-low) (follow diagram-high))))))))
  (define gates
    `((not . ,(lambda (a) (choose a #f #t)))
      (and . ,(lambda (a b) (choose a b #f)))
      (or . ,(lambda (a b) (choose a #t b)))
      (xor . ,(lambda (a b) (choose a (choose b #f #t) b)))))
  (define (translate form)
    (cond ((boolean? form) form)
          ((number? form) (branch form #f #t))
          (else (apply (cdr (assq (car form) gates)) (map translate (cdr form))))))
  translate)

;; A number is a list of circuits, one for each bit, with the lowest first.

(define (ripple-add as bs carry)
  (if (null? as)
      (list carry)
      (let ((half `(xor ,(car as) ,(car bs))))
        (cons `(xor ,half ,carry)
              (ripple-add (cdr as) (cdr bs) `(or (and ,(car as) ,(car bs)) (and ,half ,carry)))))))

;; Each carry is worked out for both values of the first, which then selects between the two.
(define (select-add as bs carry)
  (map (lambda (with without) `(or (and ,carry ,with) (and (not ,carry) ,without)))
       (ripple-add as bs #t)
       (ripple-add as bs #f)))

(define (wires first width)
  (if (= width 0) '() (cons first (wires (+ first 2) (- width 1)))))

(define (complement bits) (map (lambda (bit) `(not ,bit)) bits))

;; The gates before and after simplifying, and how many outputs agree with those of the reference.
(define (audit design reference)
  (let ((translate (make-translator))
        (simpler (map simplify design)))
    (list (apply + (map count-gates design))
          (apply + (map count-gates simpler))
          (apply + (map (lambda (ours theirs) (if (eq? (translate ours) (translate theirs)) 1 0))
                        simpler reference)))))

(define (audit-width width)
  (let ((as (wires 1 width)) (bs (wires 2 width)))
    (append (audit (select-add as bs 0) (ripple-add bs as 0))
            (audit (ripple-add as (complement bs) #t)
                   (complement (ripple-add (complement as) bs #f))))))

(define (main)
  (do ((width 1 (+ width 1))
       (totals (make-list 6 0) (map + totals (audit-width width))))
      ((> width 64) totals)))
