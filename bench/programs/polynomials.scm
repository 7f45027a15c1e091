;;; Computer algebra: Buchberger's algorithm finds Groebner bases for systems of polynomial
;;; equations over the rationals, and from them the number of solutions.
;=> (24000 70)

(define (all? wanted? items)
  (or (null? items) (and (wanted? (car items)) (all? wanted? (cdr items)))))

(define (first-that wanted? items)
  (cond ((null? items) #f)
        ((wanted? (car items)) (car items))
        (else (first-that wanted? (cdr items)))))

(define (reduce-left combine result items)
  (if (null? items) result (reduce-left combine (combine result (car items)) (cdr items))))

;;; A monomial is a list of exponents, one for each unknown.

(define (degree monomial) (apply + monomial))
(define (monomial* left right) (map + left right))
(define (monomial/ left right) (map - left right))
(define (monomial-lcm left right) (map max left right))
(define (coprime? left right) (all? zero? (map min left right)))

(define (divides? left right)
  (or (null? left) (and (<= (car left) (car right)) (divides? (cdr left) (cdr right)))))

;; The higher degree is greater, and then the lower exponent at the first difference.
(define (compare left right)
  (let ((excess (- (degree left) (degree right))))
    (cond ((positive? excess) 'greater)
          ((negative? excess) 'less)
          (else (let loop ((left left) (right right))
                  (cond ((null? left) 'same)
                        ((< (car left) (car right)) 'greater)
                        ((> (car left) (car right)) 'less)
                        (else (loop (cdr left) (cdr right)))))))))

;;; A polynomial is a list of terms, the greatest first. No coefficient is zero.

(define-record-type term (make-term coefficient monomial) term?
  (coefficient term-coefficient)
  (monomial term-monomial))

(define (leader polynomial) (term-monomial (car polynomial)))

(define (add left right)
  (cond ((null? left) right)
        ((null? right) left)
        (else
         (case (compare (leader left) (leader right))
           ((greater) (cons (car left) (add (cdr left) right)))
           ((less) (cons (car right) (add left (cdr right))))
           (else (let ((sum (+ (term-coefficient (car left)) (term-coefficient (car right))))
                       (rest (add (cdr left) (cdr right))))
                   (if (zero? sum) rest (cons (make-term sum (leader left)) rest))))))))

(define (scale polynomial coefficient monomial)
  (map (lambda (part)
         (make-term (* coefficient (term-coefficient part))
                    (monomial* monomial (term-monomial part))))
       polynomial))

(define (multiply left right)
  (reduce-left (lambda (sum part)
                 (add sum (scale right (term-coefficient part) (term-monomial part))))
               '()
               left))

;; The multiple of a polynomial that has the given leading term.
(define (leading-with coefficient monomial polynomial)
  (scale polynomial
         (/ coefficient (term-coefficient (car polynomial)))
         (monomial/ monomial (leader polynomial))))

(define (expression->polynomial expression unknowns)
  (define (power-of name) (map (lambda (unknown) (if (eq? unknown name) 1 0)) unknowns))
  (let convert ((expression expression))
    (cond ((number? expression) (list (make-term expression (power-of #f))))
          ((symbol? expression) (list (make-term 1 (power-of expression))))
          (else (let ((operands (map convert (cdr expression))))
                  (case (car expression)
                    ((+) (reduce-left add '() operands))
                    ((*) (reduce-left multiply (convert 1) operands))
                    ((=) (add (car operands) (multiply (convert -1) (cadr operands))))))))))

;;; Buchberger's algorithm.

;; What is left of a polynomial after division by the basis.
(define (normal-form polynomial basis)
  (cond ((null? polynomial) '())
        ((first-that (lambda (divisor) (divides? (leader divisor) (leader polynomial))) basis)
         => (lambda (divisor)
              (let ((opposite (- (term-coefficient (car polynomial)))))
                (normal-form (add polynomial (leading-with opposite (leader polynomial) divisor))
                             basis))))
        (else (cons (car polynomial) (normal-form (cdr polynomial) basis)))))

(define-record-type overlap (make-overlap monomial left right) overlap?
  (monomial overlap-monomial)
  (left overlap-left)
  (right overlap-right))

(define (simpler? left right)
  (eq? (compare (overlap-monomial left) (overlap-monomial right)) 'less))

(define (overlaps-with new basis)
  (reduce-left (lambda (found old)
                 (if (coprime? (leader new) (leader old))
                     found
                     (cons (make-overlap (monomial-lcm (leader new) (leader old)) new old) found)))
               '()
               basis))

(define (s-polynomial pending)
  (add (leading-with 1 (overlap-monomial pending) (overlap-left pending))
       (leading-with -1 (overlap-monomial pending) (overlap-right pending))))

(define (groebner-basis polynomials)
  (let loop ((candidates polynomials) (agenda '()) (basis '()))
    (cond ((pair? candidates)
           (let ((rest (normal-form (car candidates) basis)))
             (if (null? rest)
                 (loop (cdr candidates) agenda basis)
                 (let ((new (leading-with 1 (leader rest) rest)))
                   (loop (cdr candidates)
                         (merge agenda (stable-sort (overlaps-with new basis) simpler?) simpler?)
                         (append basis (list new)))))))
          ((pair? agenda) (loop (list (s-polynomial (car agenda))) (cdr agenda) basis))
          (else basis))))

;; A system with finitely many complex solutions has, counted with multiplicity, one for each
;; monomial that no leader of its basis divides.
(define (count-solutions unknowns equations)
  (let ((leaders (map leader (groebner-basis (map (lambda (equation)
                                                    (expression->polynomial equation unknowns))
                                                  equations)))))
    (let count ((fixed '()) (exponent 0) (zeros (map (lambda (unknown) 0) (cdr unknowns))))
      (let ((monomial (append fixed (list exponent) zeros)))
        (if (first-that (lambda (divisor) (divides? divisor monomial)) leaders)
            0
            (+ (if (null? zeros) 1 (count (append fixed (list exponent)) 0 (cdr zeros)))
               (count fixed (+ exponent 1) zeros)))))))

;;; The systems.

(define (sphere-cubic-and-saddle radius)
  (count-solutions '(x y z)
                   `((= (+ (* x x) (* y y) (* z z)) ,(* radius radius))
                     (= (+ (* x y z) (* 1/2 x x) y) 1)
                     (= (* (+ x y) (+ x (* -1 y))) (* 3 z)))))

(define (cyclic-roots)
  (count-solutions '(a b c d e)
                   '((+ a b c d e)
                     (+ (* a b) (* b c) (* c d) (* d e) (* e a))
                     (+ (* a b c) (* b c d) (* c d e) (* d e a) (* e a b))
                     (+ (* a b c d) (* b c d e) (* c d e a) (* d e a b) (* e a b c))
                     (= (* a b c d e) 1))))

(define spheres 2000)

(define (main)
  (do ((radius 1 (+ radius 1))
       (points 0 (+ points (sphere-cubic-and-saddle radius))))
      ((> radius spheres) (list points (cyclic-roots)))))
