;;; Guile's setters and properties of procedures, and its hooks and guardians, which are made of
;;; procedures too.

;;; Setters.

(define %procedure-with-setter
  (%named-vtable 'procedure-with-setter <applicable-struct-with-setter-vtable> "pwpw"))

(define (make-procedure-with-setter procedure setter)
  (%check-procedures 'make-procedure-with-setter 1 procedure setter)
  (make-struct/no-tail %procedure-with-setter procedure setter))

(define (%applicable-struct? object)
  (and (procedure? object) (struct? object)))

(define (procedure struct)
  (%check 'procedure 1 struct %applicable-struct? "an applicable struct")
  (struct-ref struct 0))

;;; Properties. Until a program sets some, a procedure has its name and its documentation.

(define %procedure-properties (make-weak-key-hash-table))

(define (%properties-of who procedure)
  (%check-procedure who 1 procedure)
  (or (hashq-ref %procedure-properties procedure)
      (filter cdr `((name . ,(%procedure-name procedure))
                    (documentation . ,(%procedure-documentation procedure))))))

(define (procedure-properties procedure)
  (%properties-of 'procedure-properties procedure))

(define (procedure-property procedure key)
  (assq-ref (%properties-of 'procedure-property procedure) key))

(define (procedure-name procedure)
  (assq-ref (%properties-of 'procedure-name procedure) 'name))

(define (procedure-documentation procedure)
  (assq-ref (%properties-of 'procedure-documentation procedure) 'documentation))

(define (procedure-source procedure)
  (assq-ref (%properties-of 'procedure-source procedure) 'source))

(define (set-procedure-properties! procedure alist)
  (%check-procedure 'set-procedure-properties! 1 procedure)
  (%check 'set-procedure-properties! 2 alist %alist? "a list of pairs")
  (hashq-set! %procedure-properties procedure alist)
  *unspecified*)

(define (set-procedure-property! procedure key value)
  (set-procedure-properties!
   procedure (assq-set! (%properties-of 'set-procedure-property! procedure) key value)))

(define %declared-arities (make-weak-key-hash-table))

(define (procedure-minimum-arity procedure)
  (%check-procedure 'procedure-minimum-arity 1 procedure)
  (or (hashq-ref %declared-arities procedure) (%procedure-minimum-arity procedure)))

;; It changes what is reported, and not which calls succeed.
(define (set-procedure-minimum-arity! procedure required optional rest?)
  (%check-procedure 'set-procedure-minimum-arity! 1 procedure)
  (%check-each 'set-procedure-minimum-arity! 2 (list required optional) %count? "a count")
  (hashq-set! %declared-arities procedure (list required optional (->bool rest?)))
  *unspecified*)

;; For `,describe` of a generic function, which exists only once GOOPS is loaded.
(define (%method-signatures generic)
  ((module-ref (resolve-module '(oop goops)) 'method-signatures) generic))

;;; Hooks.

(define %hook (%make-record-type 'hook '(arity procedures)))
(define %new-hook (%record-constructor %hook 'make-hook '(arity procedures)))
(define hook? (%record-predicate %hook 'hook?))
(define %hook-arity (%record-accessor %hook 'hook-arity 'arity))
(define %hook-procedures (%record-accessor %hook 'hook->list 'procedures))
(define %set-hook-procedures! (%record-modifier %hook 'reset-hook! 'procedures))

(define (make-hook . optionals)
  (%let-optionals 'make-hook 1 optionals ((arity 0))
    (%check-count 'make-hook 1 arity)
    (%new-hook arity '())))

(define (%procedures-in who hook)
  (%check who 1 hook hook? "a hook")
  (%hook-procedures hook))

(define (hook->list hook) (list-copy (%procedures-in 'hook->list hook)))
(define (hook-empty? hook) (null? (%procedures-in 'hook-empty? hook)))
(define (reset-hook! hook) (%set-hook-procedures! hook '()))

(define (add-hook! hook procedure . optionals)
  (%let-optionals 'add-hook! 3 optionals ((last? #f))
    (let ((others (delq procedure (%procedures-in 'add-hook! hook))))
      (unless (and (procedure? procedure) (%accepts? procedure (%hook-arity hook)))
        (%wrong-type 'add-hook! 2 procedure "a procedure that takes the hook's arguments"))
      (%set-hook-procedures! hook (if last?
                                      (append others (list procedure))
                                      (cons procedure others))))))

(define (remove-hook! hook procedure)
  (%set-hook-procedures! hook (delq procedure (%procedures-in 'remove-hook! hook))))

(define (run-hook hook . arguments)
  (let ((procedures (%procedures-in 'run-hook hook)))
    (unless (= (length arguments) (%hook-arity hook))
      (%fail 'run-hook "the hook's count of arguments is" (%hook-arity hook)))
    (for-each (lambda (procedure) (apply procedure arguments)) procedures)))

(define exit-hook (make-hook))

;; The REPL calls this as it ends, if the program has mentioned the hook.
(define (%run-exit-hook) (run-hook exit-hook))

;;; Guardians.

(define (make-guardian)
  (define box (%make-guardian-box))
  (define guardian
    (case-lambda
      (() (%take-unreachable! box))
      ((object) (%guard-object! box object))))
  guardian)

(define after-gc-hook
  (begin (%watch-collections!) (make-hook)))

;; The code that happens to be running did not cause an error here, and so is not given it.
(define (%run-after-gc-hook)
  (%catch (lambda (condition) #t)
          (lambda () (run-hook after-gc-hook))
          (lambda (condition)
            (let ((port (current-warning-port)))
              (write-string "warning: after-gc-hook failed: " port)
              (write-string (%condition-text condition) port)
              (newline port)))))
