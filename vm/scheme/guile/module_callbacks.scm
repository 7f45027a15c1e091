;;; The procedures that a module calls: its lazy binder, its handlers of duplicate imports, and its
;;; observers. vm/front/module/callbacks.c says when.

(define (%module-property who table module default)
  (%check who 1 module module? "a module")
  (hashq-ref table module default))

;;; Lazy binders.

(define %binders (make-weak-key-hash-table))

(define (module-binder module)
  (%module-property 'module-binder %binders module #f))

(define (set-module-binder! module binder)
  (%check 'set-module-binder! 1 module module? "a module")
  (when binder
    (%check-procedure 'set-module-binder! 2 binder))
  (hashq-set! %binders module binder)
  (%make-lazy! module))

;; Each (module . symbol) whose binder is running. That may define the name, or look it up.
(define %being-bound (make-parameter '()))

(define (%bind-lazily! module symbol)
  (let ((binder (module-binder module))
        (request (cons module symbol)))
    (when (and binder (not (member request (%being-bound))))
      (parameterize ((%being-bound (cons request (%being-bound))))
        (and=> (binder module symbol #f)
               (lambda (variable) (module-add! module symbol variable)))))))

;;; Duplicate imports. A handler takes the module, the name, the earlier interface and its value,
;;; the later and its value, and the variable and value chosen so far. It gives a variable, or #f
;;; to leave the choice to the next handler.

(define (%take-first module name earlier old later new chosen value)
  (or chosen (module-variable earlier name)))

(define (%take-last module name earlier old later new chosen value)
  (module-variable later name))

(define (%take-replacement module name earlier old later new chosen value)
  (let ((replacements (filter %variable-replaces?
                              (list (or chosen (module-variable earlier name))
                                    (module-variable later name)))))
    (and (= (length replacements) 1) (car replacements))))

(define (%refuse-duplicate module name earlier old later new chosen value)
  (scm-error 'misc-error #f "~A: `~A' imported from both ~A and ~A"
             (list (module-name module) name (module-name earlier) (module-name later)) #f))

(define (%warn-of-duplicate module name earlier old later new chosen value)
  (simple-format (current-warning-port) "WARNING: ~A: `~A' imported from both ~A and ~A\n"
                 (module-name module) name (module-name earlier) (module-name later))
  #f)

;; The core is never one of the two interfaces: it has more names here than in Guile, so an import
;; always hides it. That leaves `warn-override-core` no case to handle.
(define duplicate-handlers
  (let ((handlers (%make-module)))
    (for-each (lambda (name handler) (module-define! handlers name handler))
              '(first last replace check warn warn-override-core noop)
              (list %take-first %take-last %take-replacement %refuse-duplicate %warn-of-duplicate
                    (const #f) (const #f)))
    handlers))

(define (lookup-duplicates-handlers names)
  (and names
       (map (lambda (name)
              (or (module-ref duplicate-handlers name #f)
                  (%fail 'lookup-duplicates-handlers "no such handler of duplicate imports:" name)))
            (if (list? names) names (list names)))))

;; These two read or set the handlers of the current module.
(define default-duplicate-binding-procedures
  (case-lambda
    (() (or (module-duplicates-handlers (current-module))
            (lookup-duplicates-handlers '(replace warn-override-core warn last))))
    ((handlers) (set-module-duplicates-handlers! (current-module) handlers))))

(define default-duplicate-binding-handler
  (case-lambda
    (() (map %handler-name (default-duplicate-binding-procedures)))
    ((names) (%handle-duplicates! (current-module) names))))

(define (%handler-name handler)
  (or (or-map (lambda (name) (and (eq? handler (module-ref duplicate-handlers name)) name))
              (%module-local-names duplicate-handlers))
      (procedure-name handler)))

(define %handlers-of-modules (make-weak-key-hash-table))

(define (module-duplicates-handlers module)
  (%module-property 'module-duplicates-handlers %handlers-of-modules module #f))

(define (set-module-duplicates-handlers! module handlers)
  (%check 'set-module-duplicates-handlers! 1 module module? "a module")
  (unless (or (not handlers) (%list-of? procedure? handlers))
    (%wrong-type 'set-module-duplicates-handlers! 2 handlers "a list of procedures, or #f"))
  (hashq-set! %handlers-of-modules module handlers)
  (%make-lazy! module))

;; What `define-module` does for #:duplicates.
(define (%handle-duplicates! module names)
  (set-module-duplicates-handlers! module (lookup-duplicates-handlers names)))

;; `sources` are the interfaces that have the name, in the order of their imports.
(define (%choose-import module symbol sources handlers)
  (define (value-of variable)
    (and variable (variable-bound? variable) (variable-ref variable)))
  (let next ((earlier (car sources)) (chosen #f) (rest (cdr sources)))
    (if (null? rest)
        chosen
        (let ((old (module-variable earlier symbol))
              (new (module-variable (car rest) symbol)))
          (if (eq? old new)
              (next earlier chosen (cdr rest))
              (let ((choice (or-map (lambda (handler)
                                      (handler module symbol earlier (value-of old)
                                               (car rest) (value-of new) chosen (value-of chosen)))
                                    handlers)))
                (next (if (eq? choice new) (car rest) earlier) choice (cdr rest))))))))

;; Gives the variable that the handlers choose, or #f if the usual rules decide. The module has not
;; defined the name. Looking it up in an interface calls the binder of that.
(define (%settle-name module symbol imported?)
  (let ((sources (filter (lambda (interface)
                           (and (not (eq? interface the-scm-module))
                                (module-variable interface symbol)))
                         (module-uses module)))
        (handlers (module-duplicates-handlers module)))
    (unless (or imported? (pair? sources))
      (%bind-lazily! module symbol))
    (and handlers (pair? sources) (%choose-import module symbol sources handlers))))

;;; Observers.

(define %observers (make-weak-key-hash-table))
(define %weak-observers (make-weak-key-hash-table))

(define (module-observers module)
  (%module-property 'module-observers %observers module '()))

;; A table from an identity to its observer, which lasts only as long as the identity does.
(define (module-weak-observers module)
  (or (%module-property 'module-weak-observers %weak-observers module #f)
      (hashq-set! %weak-observers module (make-weak-key-hash-table))))

(define (set-module-observers! module observers)
  (%check 'set-module-observers! 1 module module? "a module")
  (hashq-set! %observers module observers)
  (%make-observed! module))

;; It gives a token for `module-unobserve`.
(define (module-observe module observer)
  (%check-procedure 'module-observe 2 observer)
  (set-module-observers! module (cons observer (module-observers module)))
  (cons module observer))

(define module-observe-weak
  (lambda* (module identity #:optional (observer identity))
    (hashq-set! (module-weak-observers module) identity observer)
    (%make-observed! module)))

(define (module-unobserve token)
  (%check 'module-unobserve 1 token pair? "what module-observe gave")
  (set-module-observers! (car token) (delq1! (cdr token) (module-observers (car token)))))

(define (module-call-observers module)
  (for-each (lambda (observer) (observer module))
            (append (module-observers module)
                    (hash-map->list (lambda (identity observer) observer)
                                    (module-weak-observers module)))))

;; Inside `call-with-deferred-observers`, a table of the modules that have changed.
(define %changed-modules (make-parameter #f))

(define (module-modified module)
  (if (%changed-modules)
      (hashq-set! (%changed-modules) module #t)
      (module-call-observers module))
  *unspecified*)

(define (call-with-deferred-observers thunk)
  (%check-procedure 'call-with-deferred-observers 1 thunk)
  (let ((changed (make-hash-table)))
    (dynamic-wind
      (lambda () #f)
      (lambda () (parameterize ((%changed-modules changed)) (thunk)))
      (lambda () (hash-for-each (lambda (module changed?) (module-modified module)) changed)))))
