;;; The syntax of GOOPS. As in Guile, `define-class` and `define-method` are expressions, which
;;; define their names in the module that is current when they run.

(define-library (oop goops %syntax)
  (export class define-class (rename define-class standard-define-class) method define-method
          define-generic define-accessor define-extended-generic define-extended-generics
          toplevel-define!)
  (import (only (srfi 1) append-map)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %slots) (oop goops %instances)
          (oop goops %primitives) (oop goops %generic-protocol) (oop goops %class-protocol)
          (oop goops %redefinition))
  (begin
    ;;; Names, when the program runs.

    ;; In Guile, exporting a name hides an import of it at once.
    (define (value-named name)
      (and (not (%awaits-definition? (current-module) name))
           (module-ref (current-module) name #f)))

    ;; A variable that is given a second value would be taken for one that keeps changing.
    (define (toplevel-define! name value)
      (let ((variable (module-ensure-local-variable! (current-module) name)))
        (variable-unset! variable)
        (variable-set! variable value)))

    (define (upgrade! name ensure)
      (let* ((old (value-named name))
             (new (ensure old name)))
        (unless (eq? new old)
          (toplevel-define! name new))))

    ;; Guile refuses a method for a plain procedure. But Sonde's core has names that Guile's lacks,
    ;; so a generic function hides one of those, and keeps it as its default.
    (define (generic-for-method old name)
      (if (and old (not (built-in? old name)))
          old
          (ensure-generic old name)))

    (define (built-in? value name)
      (and (procedure? value) (eq? value (module-ref the-root-module name #f))))

    (define (fresh-generic name)
      (let ((old (value-named name)))
        (ensure-generic (and (not (%generic? old)) old) name)))

    (define (fresh-accessor name)
      (let ((old (value-named name)))
        (ensure-accessor (and (not (is-a? old <accessor>)) old) name)))

    (define (define-class! name class)
      (let ((old (value-named name)))
        (toplevel-define! name (if old (class-redefinition old class) class))))

    ;;; Names, when it is expanded.

    ;; Some of the names that Guile leaves free are macros here. This gives a list of the forms that
    ;; make such a name a variable.
    (define (freeing name)
      (if (and (identifier? name) (macro? (value-named (syntax->datum name))))
          (list #`(define #,name #f))
          '()))

    (define (upgrading name ensure)
      (if (identifier? name)
          (append (freeing name) (list #`(upgrade! '#,name #,ensure)))
          '()))

    (define (check-identifier who form name)
      (unless (identifier? name)
        (syntax-violation who "expected a name" form name)))

    ;;; Classes.

    (define (keyword-syntax? form)
      (keyword? (syntax->datum form)))

    ;; Calls `visit` with each keyword, as a datum, and its value, and appends the results.
    (define (map-options visit options form)
      (syntax-case options ()
        (() '())
        ((keyword value . rest)
         (keyword-syntax? #'keyword)
         (append (visit (syntax->datum #'keyword) #'value) (map-options visit #'rest form)))
        (_ (syntax-violation #f "expected keywords, each with a value," form))))

    ;; Gives two lists: the slots, each as a list of its name and its options, and the options.
    (define (split-class-body body form)
      (let split ((rest body) (slots '()))
        (syntax-case rest ()
          (((name . options) . more)
           (identifier? #'name)
           (split #'more (cons (list #'name #'options) slots)))
          ((name . more) (identifier? #'name) (split #'more (cons (list #'name '()) slots)))
          (_ (values (reverse slots) (map-options list rest form))))))

    (define (slot-expression slot form)
      #`(list '#,(car slot)
              #,@(map-options (lambda (keyword value)
                                (if (eq? keyword #:init-form)
                                    (list keyword #`'#,value #:init-thunk #`(lambda () #,value))
                                    (list keyword value)))
                              (cadr slot) form)))

    (define (class-expression supers slots options form)
      #`(make-class (list #,@supers)
                    (list #,@(map (lambda (slot) (slot-expression slot form)) slots))
                    #,@options))

    (define (accessor-upgrades slot form)
      (map-options (lambda (keyword name)
                     (case keyword
                       ((#:getter #:setter) (upgrading name #'ensure-generic))
                       ((#:accessor) (upgrading name #'ensure-accessor))
                       (else '())))
                   (cadr slot) form))

    (define-syntax class
      (lambda (form)
        (syntax-case form ()
          ((_ (super ...) . body)
           (let-values (((slots options) (split-class-body #'body form)))
             (class-expression #'(super ...) slots options form)))
          (_ (syntax-violation #f "expected (class (superclass ...) slot ... option ...)" form)))))

    (define-syntax define-class
      (lambda (form)
        (syntax-case form ()
          ((_ name (super ...) . body)
           (identifier? #'name)
           (let-values (((slots options) (split-class-body #'body form)))
             #`(begin
                 #,@(append-map (lambda (slot) (accessor-upgrades slot form)) slots)
                 #,@(freeing #'name)
                 (define-class! 'name #,(class-expression #'(super ...) slots
                                                           (append options #'(#:name 'name))
                                                           form)))))
          (_ (syntax-violation
              #f "expected (define-class name (superclass ...) slot ... option ...)" form)))))

    ;;; Generic functions.

    (define-syntax define-generic
      (syntax-rules () ((_ name) (define name (fresh-generic 'name)))))

    (define-syntax define-accessor
      (syntax-rules () ((_ name) (define name (fresh-accessor 'name)))))

    (define-syntax define-extended-generic
      (syntax-rules () ((_ name generics) (define name (make-extended-generic generics 'name)))))

    ;; Each name extends the generic functions that have it after one of the prefixes.
    (define-syntax define-extended-generics
      (lambda (form)
        (define (prefixed prefix name)
          (datum->syntax name (symbol-append (syntax->datum prefix) (syntax->datum name))))
        (syntax-case form ()
          ((_ (name ...) #:prefix (prefix ...))
           #`(begin
               #,@(map (lambda (name)
                         #`(define-extended-generic #,name
                             (list #,@(map (lambda (prefix) (prefixed prefix name))
                                           #'(prefix ...)))))
                       #'(name ...)))))))

    ;;; Methods.

    ;; Gives three values: the names of the required parameters, their classes, and the name of the
    ;; rest or ().
    (define (split-parameters parameters form)
      (let split ((rest parameters) (names '()) (classes '()))
        (syntax-case rest ()
          (((name class) . more)
           (identifier? #'name)
           (split #'more (cons #'name names) (cons #'class classes)))
          ((name . more) (identifier? #'name) (split #'more (cons #'name names)
                                                     (cons #'<top> classes)))
          ((bad . more)
           (syntax-violation #f "expected a parameter, or (parameter class)," form #'bad))
          (() (values (reverse names) (reverse classes) '()))
          (name (values (reverse names) (reverse classes) #'name)))))

    ;; The first identifier in `form` that is spelled `next-method`, or #f.
    (define (find-next-method form)
      (syntax-case form ()
        ((first . rest) (or (find-next-method #'first) (find-next-method #'rest)))
        (_ (and (identifier? form) (eq? (syntax->datum form) 'next-method) form))))

    (define (label-identifier generic classes)
      (define (name-of class) (if (identifier? class) (syntax->datum class) '<class>))
      (datum->syntax #f (method-label generic (map name-of classes))))

    ;; The transformer of `next-method`. `next` names the next method's procedure, and `same` is a
    ;; call of that with the arguments of this one.
    (define (next-method-transformer next same)
      (lambda (use)
        (syntax-case use ()
          ((_) same)
          ((_ . arguments) #`(#,next . arguments))
          (_ #`(lambda arguments (if (null? arguments) #,same (apply #,next arguments)))))))

    (define (with-next-method keyword call body)
      (syntax-case body ()
        ((documentation first . rest)
         (string? (syntax->datum #'documentation))
         (cons #'documentation (with-next-method keyword call #'(first . rest))))
        (_ #`((let-syntax ((#,keyword (next-method-transformer (quote-syntax %next)
                                                               (quote-syntax #,call))))
                . #,body)))))

    (define (method-expression generic parameters body form)
      (let-values (((names classes rest) (split-parameters parameters form)))
        (define (procedure body)
          (let ((label (label-identifier generic classes)))
            #`(let ((#,label (%user-lambda (#,@names . #,rest) #,@body))) #,label)))
        (define (maker keyword)
          (let ((call (if (null? rest) #`(%next #,@names) #`(apply %next #,@names #,rest))))
            #`(lambda (%next) #,(procedure (with-next-method keyword call body)))))
        #`(make <method>
                #:specializers (cons* #,@classes #,(if (null? rest) #''() #'<top>))
                #:formals '(#,@names . #,rest)
                #:body '#,body
                #,@(cond ((null? body) (list #:procedure (procedure #'(*unspecified*))))
                         ((find-next-method body)
                          => (lambda (keyword) (list #:make-procedure (maker keyword))))
                         (else (list #:procedure (procedure body)))))))

    (define-syntax method
      (lambda (form)
        (syntax-case form ()
          ((_ parameters body ...) (method-expression 'method #'parameters #'(body ...) form)))))

    (define-syntax define-method
      (lambda (form)
        (define (definition name ensure target label parameters body)
          (check-identifier 'define-method form name)
          #`(begin #,@(upgrading name ensure)
                   (add-method! #,target #,(method-expression label parameters body form))))
        (syntax-case form ()
          ((_ ((word name) . parameters) body ...)
           (eq? (syntax->datum #'word) 'setter)
           (definition #'name #'ensure-accessor #'(setter name)
                       (symbol-append 'setter: (syntax->datum #'name)) #'parameters #'(body ...)))
          ((_ (name . parameters) body ...)
           (definition #'name #'generic-for-method #'name (syntax->datum #'name) #'parameters
                       #'(body ...)))
          (_ (syntax-violation #f "expected (define-method (name parameter ...) body ...)"
                               form)))))))
