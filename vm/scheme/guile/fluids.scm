;;; Fluids. Each wraps a parameter, whose converter it never uses.

(define %fluid (%make-record-type 'fluid '(parameter)))
(define %wrap-parameter (%record-constructor %fluid 'make-fluid '(parameter)))
(define %fluid-parameter (%record-accessor %fluid 'fluid->parameter 'parameter))
(define fluid? (%record-predicate %fluid 'fluid?))

(define %no-value (list 'unbound))

(define-syntax %parameter-of
  (syntax-rules ()
    ((_ who fluid)
     (if (fluid? fluid) (%fluid-parameter fluid) (%wrong-type who 1 fluid "a fluid")))))

(define make-fluid
  (case-lambda
    (() (make-fluid #f))
    ((value) (%wrap-parameter (%make-parameter value #f)))))

(define (make-unbound-fluid)
  (make-fluid %no-value))

(define (fluid-ref fluid)
  (let ((value ((%parameter-of 'fluid-ref fluid))))
    (if (eq? value %no-value)
        (%fail 'fluid-ref "the fluid is unbound")
        value)))

(define (fluid-set! fluid value)
  (%set-parameter! (%parameter-of 'fluid-set! fluid) value)
  *unspecified*)

(define (fluid-unset! fluid)
  (%set-parameter! (%parameter-of 'fluid-unset! fluid) %no-value)
  *unspecified*)

(define (fluid-bound? fluid)
  (not (eq? ((%parameter-of 'fluid-bound? fluid)) %no-value)))

(define (%with-fluids who fluids new-values thunk)
  (do ((fluids fluids (cdr fluids))
       (new-values new-values (cdr new-values))
       (bindings (%parameters)
                 (%bind-parameter (%fluid-parameter (car fluids)) (car new-values) bindings)))
      ((null? fluids) (%set-parameters! bindings))
    (%check who 0 (car fluids) fluid? "a fluid"))
  (%call-then-unbind thunk fluids))

(define (with-fluid* fluid value thunk)
  (%check-procedure 'with-fluid* 3 thunk)
  (%with-fluids 'with-fluid* (list fluid) (list value) thunk))

(define (with-fluids* fluids new-values thunk)
  (%check 'with-fluids* 1 fluids list? "a list")
  (unless (and (list? new-values) (= (length new-values) (length fluids)))
    (%wrong-type 'with-fluids* 2 new-values "a list of a value for each fluid"))
  (%check-procedure 'with-fluids* 3 thunk)
  (%with-fluids 'with-fluids* fluids new-values thunk))

(define-syntax with-fluids
  (syntax-rules ()
    ((_ ((fluid value) ...) body1 body ...)
     (%in-frame
      (%with-fluids 'with-fluids (list fluid ...) (list value ...) (lambda () body1 body ...))))))

;; From a parameter to its fluid. A fluid holds its parameter, so the values are weak too.
(define %fluids-of-parameters (make-doubly-weak-hash-table))

(define (fluid->parameter fluid)
  (let ((parameter (%parameter-of 'fluid->parameter fluid)))
    (hashq-set! %fluids-of-parameters parameter fluid)
    parameter))

(define (parameter-fluid parameter)
  (%check 'parameter-fluid 1 parameter parameter? "a parameter")
  (or (hashq-ref %fluids-of-parameters parameter)
      (hashq-set! %fluids-of-parameters parameter (%wrap-parameter parameter))))

(define (parameter-converter parameter)
  (%check 'parameter-converter 1 parameter parameter? "a parameter")
  (or (%parameter-converter parameter) identity))

(define make-mutable-parameter make-parameter)

;; The value that the fluid had `depth` bindings ago.
(define (fluid-ref* fluid depth)
  (%check-count 'fluid-ref* 2 depth)
  (let ((parameter (%parameter-of 'fluid-ref* fluid))
        (current (%parameters)))
    (let outward ((bindings current) (depth depth))
      (let ((binding (assq parameter bindings)))
        (cond ((and binding (> depth 0)) (outward (cddr binding) (- depth 1)))
              (binding (cadr binding))
              (else (%set-parameters! bindings)
                    (let ((outermost (parameter)))
                      (%set-parameters! current)
                      (if (eq? outermost %no-value)
                          (%fail 'fluid-ref* "the fluid is unbound")
                          outermost))))))))

;;; Values for each thread. vm/builtins/parameters.c says what a holder is.

;; The holder of the fluids that neither a new thread nor a dynamic state takes along.
(define %local-holder (%make-parameter (make-weak-key-hash-table) #f))
(define %thread-local-fluids (make-weak-key-hash-table))

(define (make-thread-local-fluid . default)
  (let ((fluid (apply make-fluid default)))
    (%vary-parameter! (%fluid-parameter fluid) %local-holder)
    (hashq-set! %thread-local-fluids fluid #t)
    fluid))

(define (fluid-thread-local? fluid)
  (%check 'fluid-thread-local? 1 fluid fluid? "a fluid")
  (hashq-ref %thread-local-fluids fluid #f))

;; Those that are bound here, and that a dynamic state has. They vary from now on.
(define (%bound-parameters)
  (filter (lambda (key)
            (and (parameter? key)
                 (not (memq key (list (%usual-holder) %local-holder)))
                 (eq? (%vary-parameter! key (%usual-holder)) (%usual-holder))))
          (map car (%parameters))))

(define (%present-values)
  (let ((table (%hash-copy ((%usual-holder)))))
    (for-each (lambda (parameter) (hashq-set! table parameter (parameter))) (%bound-parameters))
    table))

;; What a thread that starts now has for (%parameters).
(define (%inherited-bindings)
  (%bind-parameter (%usual-holder)
                   (%present-values)
                   (%bind-parameter %local-holder (make-weak-key-hash-table) '())))

;;; Dynamic states. Each has a table that never changes.

(define %dynamic-state (%make-record-type 'dynamic-state '(values)))
(define %wrap-values (%record-constructor %dynamic-state 'current-dynamic-state '(values)))
(define %state-values (%record-accessor %dynamic-state 'with-dynamic-state 'values))
(define dynamic-state? (%record-predicate %dynamic-state 'dynamic-state?))

(define (current-dynamic-state)
  (%wrap-values (%present-values)))

;; Calls `receive` with the parameters that must change to make the state current, and their values.
(define (%with-changes-for who state receive)
  (%check who 1 state dynamic-state? "a dynamic state")
  (let ((table (%hash-copy (%state-values state)))
        (bound (%bound-parameters))
        (bindings (%parameters)))
    (%set-parameters! (%bind-parameter (%usual-holder) table '()))
    (let ((new-values (map (lambda (parameter) (parameter)) bound)))
      (%set-parameters! bindings)
      (receive (cons (%usual-holder) bound) (cons table new-values)))))

(define (set-current-dynamic-state state)
  (%with-changes-for 'set-current-dynamic-state state
    (lambda (parameters new-values)
      (let ((old (current-dynamic-state)))
        (for-each %set-parameter! parameters new-values)
        old))))

(define (with-dynamic-state state thunk)
  (%check-procedure 'with-dynamic-state 2 thunk)
  (%with-changes-for 'with-dynamic-state state
    (lambda (parameters new-values)
      (%set-parameters! (fold %bind-parameter (%parameters) parameters new-values))
      (%call-then-unbind thunk parameters))))
