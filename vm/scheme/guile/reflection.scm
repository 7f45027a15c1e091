;;; Modules as objects, over the primitives of vm/front/module/module_builtins.c.

;;; Finding modules.

(define (%ensure-module name)
  (or (%find-module name) (%register-module! name (%make-module))))

;; The root of the tree of names, whose own name is empty.
(define %top-module (%make-module))

;; A module that is neither defined nor in a file is made, empty and with no interface.
(define resolve-module
  (lambda* (name #:optional (load? #t) version #:key (ensure #t))
    (%check 'resolve-module 1 name list? "a list")
    (when (and load? (pair? name))
      (%load-module name #f))
    (cond ((null? name) %top-module)
          (ensure (%ensure-module name))
          (else (%find-module name)))))

(define resolve-interface
  (lambda* (name #:key select (hide '()) prefix renamer version)
    (%check 'resolve-interface 1 name pair? "a module's name")
    (%load-module name #t)
    (let ((whole (module-public-interface (%find-module name)))
          (rename (or renamer (if prefix (symbol-prefix-proc prefix) identity))))
      (if (or select (pair? hide) prefix renamer)
          (%custom-interface whole (or select (%module-local-names whole)) hide rename)
          whole))))

(define (%custom-interface whole selected hidden rename)
  (define (variable-of symbol)
    (or (module-variable whole symbol)
        (%fail 'resolve-interface "the module does not export this name:" (module-name whole)
               symbol)))
  (for-each variable-of hidden)
  (let ((interface (%make-module)))
    (set-module-public-interface! interface interface)
    (set-module-name! interface (module-name whole))
    (set-module-kind! interface 'custom-interface)
    (%for-each-name-pair (lambda (inner outer)
                           (unless (memq inner hidden)
                             (module-add! interface (rename outer) (variable-of inner))))
                         selected)
    interface))

(define (resolve-r6rs-interface import-set)
  (car (module-uses (environment import-set))))

;; Each of the names is a symbol, or a pair of the name inside a module and the name outside.
(define (%for-each-name-pair procedure names)
  (for-each (lambda (name)
              (if (pair? name) (procedure (car name) (cdr name)) (procedure name name)))
            names))

(define (try-load-module name . version)
  (%load-module name #f)
  (->bool (and=> (%find-module name) module-public-interface)))

(define (reload-module module)
  (%reload-module (module-name module))
  module)

(define the-root-module (%find-module '(guile)))
(define the-scm-module (module-public-interface the-root-module))

;;; Making modules.

(define make-module
  (lambda* (#:optional size (uses '()) binder)
    (let ((module (%make-module)))
      (when binder
        (set-module-binder! module binder))
      (module-use-interfaces! module uses)
      module)))

(define (%give-interface! module)
  (unless (module-public-interface module)
    (let ((interface (%make-module)))
      (when (%given-name module)
        (set-module-name! interface (module-name module)))
      (set-module-public-interface! module interface))))

(define (beautify-user-module! module)
  (%give-interface! module)
  (%set-sees-core! module #t))

(define (purify-module! module)
  (%set-sees-core! module #f))

(define (make-fresh-user-module)
  (let ((module (%make-module)))
    (beautify-user-module! module)
    module))

(define define-module*
  (lambda* (name #:key filename pure version (imports '()) (exports '()) (replacements '())
                 (re-exports '()) (re-export-replacements '()) (autoloads '()) duplicates
                 declarative?)
    (let ((module (%ensure-module name)))
      (%give-interface! module)
      (%set-sees-core! module (not pure))
      (when version
        (set-module-version! module version))
      (when filename
        (set-module-filename! module filename))
      (module-export! module exports)
      (module-replace! module replacements)
      (%use-specified! module imports)
      (when duplicates
        (%handle-duplicates! module duplicates))
      (apply module-autoload! module autoloads)
      (module-re-export! module re-exports)
      (module-re-export! module re-export-replacements #:replace? #t)
      module)))

(define (save-module-excursion thunk)
  (%check-procedure 'save-module-excursion 1 thunk)
  (parameterize (((%module-parameter) (current-module)))
    (thunk)))

;;; Imports and exports.

(define (module-use-interfaces! module interfaces)
  (for-each (lambda (interface) (module-use! module interface)) interfaces))

(define (%use-specified! module specifications)
  (for-each (lambda (arguments) (module-use! module (apply resolve-interface arguments)))
            specifications))

(define (process-use-modules specifications)
  (%use-specified! (current-module) specifications))

;; The name of each module is followed by a list of the names to take from it.
(define (module-autoload! module . arguments)
  (do ((rest arguments (cddr rest))) ((null? rest))
    (eval (list #'%autoload (car rest) (cadr rest)) module)))

(define (%export-each! module names imported? replace?)
  (%for-each-name-pair (lambda (inner outer)
                         (%module-export! module inner outer imported? replace?))
                       names))

(define module-export!
  (lambda* (module names #:key replace?) (%export-each! module names #f replace?)))

(define module-re-export!
  (lambda* (module names #:key replace?) (%export-each! module names #t replace?)))

(define (module-replace! module names)
  (%export-each! module names #f #t))

(define (module-export-all! module)
  (module-export! module (%module-local-names module))
  (%export-later-definitions! module))

(define (module-import-interface module symbol)
  (let ((variable (module-variable module symbol)))
    (cond ((not variable) #f)
          ((module-local-variable module symbol) module)
          (else (or-map (lambda (interface)
                          (and (eq? (module-variable interface symbol) variable) interface))
                        (reverse (module-uses module)))))))

;;; Variables.

(define (module-make-local-var! module symbol)
  (let ((variable (module-ensure-local-variable! module symbol)))
    (%notify-observers module)
    variable))

(define (module-define! module symbol value)
  (variable-set! (module-ensure-local-variable! module symbol) value)
  (%notify-observers module))

(define (define! symbol value)
  (module-define! (current-module) symbol value))

(define (module-set! module symbol value)
  (variable-set! (or (module-variable module symbol)
                     (%fail 'module-set! "the module has no such variable:" symbol))
                 value))

(define (module-defined? module symbol)
  (defined? symbol module))

(define (module-bound? module symbol)
  (defined? symbol module))

(define (module-locally-bound? module symbol)
  (and (module-local-variable module symbol) (defined? symbol module)))

(define (module-symbol-interned? module symbol)
  (and (module-variable module symbol) #t))

(define (module-symbol-locally-interned? module symbol)
  (and (module-local-variable module symbol) #t))

(define (module-symbol-binding module symbol . default)
  (apply module-ref module symbol default))

(define (module-symbol-local-binding module symbol . default)
  (cond ((module-locally-bound? module symbol) (module-ref module symbol))
        ((pair? default) (car default))
        (else (%fail 'module-symbol-local-binding "the module has no such variable:" symbol))))

(define (module-map procedure module)
  (map (lambda (symbol) (procedure symbol (module-local-variable module symbol)))
       (%module-local-names module)))

(define (module-for-each procedure module)
  (for-each (lambda (symbol) (procedure symbol (module-local-variable module symbol)))
            (%module-local-names module)))

;; The table is a copy.
(define (module-obarray module)
  (let ((table (make-hash-table)))
    (module-for-each (lambda (symbol variable) (hashq-set! table symbol variable)) module)
    table))

(define (module-reverse-lookup module variable)
  (or-map (lambda (symbol) (and (eq? (module-local-variable module symbol) variable) symbol))
          (%module-local-names module)))

(define (module-clear! module)
  (for-each (lambda (symbol) (module-remove! module symbol)) (%module-local-names module)))

;;; Properties.

(define %module-kinds (make-weak-key-hash-table))
(define %module-filenames (make-weak-key-hash-table))

(define (module-kind module)
  (hashq-ref %module-kinds module
             (cond ((%interface? module) 'interface)
                   ((%given-name module) 'directory)
                   (else #f))))

(define (set-module-kind! module kind)
  (%check 'set-module-kind! 1 module module? "a module")
  (hashq-set! %module-kinds module kind))

(define (module-declarative? module)
  (%check 'module-declarative? 1 module module? "a module")
  #f)

;; A reference is as R6RS has them: (1 (>= 2)), or (or (1) (2)).
(define (version-matches? reference version)
  (define (holds? matches? reference otherwise)
    (case (and (pair? reference) (car reference))
      ((and) (and-map matches? (cdr reference)))
      ((or) (or-map matches? (cdr reference)))
      ((not) (not (matches? (cadr reference))))
      (else (otherwise))))
  (define (part-matches? reference number)
    (holds? (lambda (each) (part-matches? each number))
            reference
            (lambda ()
              (case (and (pair? reference) (car reference))
                ((>=) (>= number (cadr reference)))
                ((<=) (<= number (cadr reference)))
                (else (= number reference))))))
  (holds? (lambda (each) (version-matches? each version))
          reference
          (lambda ()
            (and (<= (length reference) (length version))
                 (and-map identity (map part-matches? reference version))))))

;; As in Guile, the name of a file on the load path is relative to its directory there.
(define (module-filename module)
  (define (relative path)
    (or (or-map (lambda (directory)
                  (let ((prefix (in-vicinity directory "")))
                    (and (string-prefix? prefix path) (substring path (string-length prefix)))))
                %load-path)
        path))
  (hashq-ref %module-filenames module (and=> (%module-file module) relative)))

(define (set-module-filename! module filename)
  (%check 'set-module-filename! 1 module module? "a module")
  (hashq-set! %module-filenames module filename))

;;; The tree of names, in which (a b) is the submodule b of (a).

(define (%name-below module names)
  (if (eq? module %top-module) names (append (or (module-name module) '()) names)))

(define (%names-after prefix name)
  (cond ((null? prefix) name)
        ((and (pair? name) (equal? (car prefix) (car name)))
         (%names-after (cdr prefix) (cdr name)))
        (else #f)))

;; The table is a copy.
(define (module-submodules module)
  (let ((table (make-hash-table))
        (prefix (if (eq? module %top-module) '() (module-name module))))
    (for-each (lambda (name)
                (let ((rest (and prefix (%names-after prefix name))))
                  (when (pair? rest)
                    (hashq-set! table (car rest)
                                (%ensure-module (%name-below module (list (car rest))))))))
              (%module-names))
    table))

(define (module-ref-submodule module name)
  (or (%find-module (%name-below module (list name))) (hashq-ref (module-submodules module) name)))

(define (nested-ref-module root names)
  (fold (lambda (name module) (and module (module-ref-submodule module name))) root names))

(define (nested-define-module! root names module)
  (%register-module! (%name-below root names) module))

(define (module-define-submodule! module name submodule)
  (nested-define-module! module (list name) submodule))

(define (make-modules-in root names)
  (if (null? names) root (%ensure-module (%name-below root names))))

;; The names of a variable are those of its module, and then its own.
(define (%module-part names) (list-head names (- (length names) 1)))
(define (%variable-part names) (car (last-pair names)))

(define (nested-ref root names)
  (if (null? names)
      root
      (let ((module (nested-ref-module root (%module-part names))))
        (and module (module-ref module (%variable-part names) #f)))))

(define (%nested-module who root names)
  (or (nested-ref-module root (%module-part names))
      (%fail who "there is no module for the names" names)))

(define (nested-define! root names value)
  (module-define! (%nested-module 'nested-define! root names) (%variable-part names) value))

(define (nested-set! root names value)
  (module-set! (%nested-module 'nested-set! root names) (%variable-part names) value))

(define (nested-remove! root names)
  (module-remove! (%nested-module 'nested-remove! root names) (%variable-part names)))

(define (local-ref names) (nested-ref (current-module) names))
(define (local-set! names value) (nested-set! (current-module) names value))
(define (local-define names value) (nested-define! (current-module) names value))
(define (local-remove names) (nested-remove! (current-module) names))
(define (local-ref-module names) (nested-ref-module (current-module) names))
(define (local-define-module names module) (nested-define-module! (current-module) names module))
