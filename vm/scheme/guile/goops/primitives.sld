;;; Methods for built-in procedures. A program that adds none pays nothing, since a built-in turns
;;; to its generic function only where it would otherwise have no answer:
;;;
;;; - Arithmetic does when it meets a wrong type; see builtin_fallback() in vm/exec/builtin.h.
;;; - `equal?` does for two instances of a class that a method may apply to.
;;; - `write` and `display` do for any instance, through the printer that every class has.

(define-library (oop goops %primitives)
  (export generic-capability? primitive-generic-generic enable-primitive-generic!
          add-primitive-method! write-object)
  (import (only (srfi 1) every fold)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %generics))
  (begin
    ;;; Arithmetic.

    (define folds (list + - * / min max gcd lcm))
    (define comparisons (list = < > <= >=))
    (define others
      (list abs acos acosh angle asin asinh atan atanh ceiling cos cosh denominator even? exact?
            exact->inexact exp expt finite? floor floor-quotient floor-remainder floor/ imag-part
            inexact? inexact->exact inf? log log10 magnitude modulo nan? negative? numerator odd?
            positive? quotient real-part remainder round setter sin sinh sqrt tan tanh truncate
            truncate-quotient truncate-remainder truncate/ zero?))

    ;; Methods get at most two arguments of a fold or a comparison at a time.
    (define (fallback-for primitive generic)
      (cond ((memq primitive folds)
             (case-lambda
               ((a b) (generic a b))
               ((a) (generic a))
               ((a . rest) (fold (lambda (b result) (primitive result b)) a rest))))
            ((memq primitive comparisons) (comparison primitive generic))
            (else (lambda arguments (apply generic arguments)))))

    ;; Native code takes the result of a comparison for a boolean.
    (define (comparison primitive holds?)
      (case-lambda
        ((a b) (and (holds? a b) #t))
        ((a) #t)
        ((a . rest) (every primitive (cons a rest) rest))))

    ;; Guile compiles these built-ins to calls of `+`, `-` and `<`, whose methods then serve them.
    (define (extend-derived! primitive less?)
      (define (extend! derived fallback)
        (unless (hashq-ref primitive-generics derived)
          (%set-builtin-fallback! derived fallback)))
      (cond ((eq? primitive +) (extend! 1+ (lambda (a) (+ a 1))))
            ((eq? primitive -) (extend! 1- (lambda (a) (- a 1))))
            ((eq? primitive <)
             (extend! > (comparison > (lambda (a b) (less? b a))))
             (extend! <= (comparison <= (lambda (a b) (not (less? b a)))))
             (extend! >= (comparison >= (lambda (a b) (not (less? a b))))))))

    (define (generic-capability? object)
      (and (or (hashq-ref primitive-generics object)
               (and (%plain-builtin? object)
                    (or (memq object folds) (memq object comparisons) (memq object others))))
           #t))

    (define (primitive-generic-generic primitive)
      (%check 'primitive-generic-generic 1 primitive generic-capability?
              "a built-in that can have methods")
      (or (hashq-ref primitive-generics primitive)
          (let ((generic (new-generic (procedure-name primitive))))
            (%set-builtin-fallback! primitive (fallback-for primitive generic))
            (extend-derived! primitive generic)
            (hashq-set! primitive-generics primitive generic))))

    (define (enable-primitive-generic! . primitives)
      (for-each primitive-generic-generic primitives))

    ;;; Equality.

    (define equal-generic (hashq-set! primitive-generics equal? (new-generic 'equal?)))

    (define-standard-method (equal-generic (a <top>) (b <top>))
      (eqv? a b))

    ;; The pairs come last first.
    (%set-builtin-fallback! equal?
                      (lambda (pairs)
                        (and (every (lambda (pair) (equal-generic (car pair) (cdr pair)))
                                    (if (null? (cdr pairs)) pairs (reverse pairs)))
                             #t)))

    (define (add-primitive-method! primitive method)
      (insert-method! (primitive-generic-generic primitive) method)
      (when (eq? primitive equal?)
        (let* ((specializers (method-specializers method))
               (class (if (pair? specializers) (car specializers) <top>)))
          (for-each %give-class-equality! (cons class (class-subclasses class))))))

    ;;; Printing. Both dialects have the same methods.

    (define write-object (new-generic 'write))
    (define display-object (new-generic 'display))

    (for-each (lambda (primitive generic) (hashq-set! primitive-generics primitive generic))
              (list write %guile:write display %guile:display)
              (list write-object write-object display-object display-object))

    ;; A class takes its printer from its superclasses; see %print-rest in ../structs.scm.
    (define (print-instance object port displays?)
      (if displays? (display-object object port) (write-object object port)))

    (for-each (lambda (class) (struct-set! class vtable-index-printer print-instance))
              (cons <top> (class-subclasses <top>)))

    (define (address-of object)
      (number->string (object-address object) 16))

    ;; Writes `#<CLASS part ...>`, without the parts that are #f or unbound.
    (define (write-parts object port . parts)
      (write-string "#<" port)
      (%guile:display (name-for-the-vm (class-of object)) port)
      (for-each (lambda (part)
                  (when (and part (not (unbound? part)))
                    (write-char #\space port)
                    (%guile:display part port)))
                parts)
      (write-char #\> port))

    (define (specializer-names part)
      (cond ((pair? part) (cons (specializer-names (car part)) (specializer-names (cdr part))))
            ((class? part) (name-for-the-vm part))
            (else part)))

    (define-standard-method (display-object (object <top>) (port <top>))
      (if (instance? object) (write-object object port) (%guile:display object port)))

    (define-standard-method (write-object (object <top>) (port <top>))
      (if (instance? object)
          (write-parts object port (address-of object))
          (%guile:write object port)))

    (define-standard-method (write-object (class <class>) (port <top>))
      (write-parts class port (class-name class) (address-of class)))

    (define-standard-method (write-object (slot <slot>) (port <top>))
      (write-parts slot port (slot-definition-name slot) (address-of slot)))

    (define-standard-method (write-object (generic <generic>) (port <top>))
      (write-parts generic port (generic-function-name generic)
                   (list (length (generic-function-methods generic)))))

    (define-standard-method (write-object (method <method>) (port <top>))
      (write-parts method port (specializer-names (method-specializers method))
                   (address-of method)))))
