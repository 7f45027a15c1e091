;;; Generic functions: their methods, and which of those a call runs.

(define-library (oop goops %generics)
  (export prepare-generic! new-generic generic-function-name generic-function-methods
          watch-generic! extend-generics! insert-method! remove-method! respecialize-method!
          specializer-list %compute-applicable-methods more-specific? sort-methods method-runner
          effective-methods effective-route define-generics define-standard-method
          compute-applicable-methods no-applicable-method no-next-method)
  (import (only (srfi 1) any append-map delete-duplicates find fold)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types) (oop goops %dispatch))
  (begin
    ;;; Making them.

    (define (prepare-generic! generic)
      (set-generic-own-methods! generic '())
      (set-generic-extended-by! generic '())
      (set-generic-extends! generic '())
      (set-generic-dispatchers! generic (list (make-dispatcher generic (lambda () (plan generic)))))
      generic)

    (define (new-generic name)
      (prepare-generic! (%new-instance <generic> name)))

    (define (generic-function-name generic)
      (%check 'generic-function-name 1 generic procedure? "a generic function")
      (procedure-name generic))

    (define-syntax define-generics
      (syntax-rules ()
        ((_ name ...) (begin (define name (new-generic 'name)) ...))))

    ;; Defines one of GOOPS's own methods, whose procedures have no names, so that no tool shows
    ;; them. If `next` is given, it is the next method, which takes the arguments again.
    (define-syntax define-standard-method
      (syntax-rules ()
        ((_ (generic (name class) ... . rest) #:next next body ...)
         (standard-method! generic '(name ... . rest) (list class ...) #:make-procedure
                           (lambda (next) (lambda (name ... . rest) body ...))))
        ((_ (generic (name class) ... . rest) body ...)
         (standard-method! generic '(name ... . rest) (list class ...) #:procedure
                           (lambda (name ... . rest) body ...)))))

    (define (standard-method! generic formals classes keyword procedure)
      (insert-method! generic
                      (fill-method! (%new-instance <method> #f)
                                    (list #:specializers (if (list? formals)
                                                             classes
                                                             (append classes <top>))
                                          #:formals formals keyword procedure))))

    ;;; Their methods. A generic has those of all that it extends, and of all that extend it.

    (define (relatives generic)
      (define (closure next generic)
        (append-map (lambda (other) (cons other (closure next other))) (next generic)))
      (delete-duplicates (append (closure generic-extended-by generic) (list generic)
                                 (closure generic-extends generic))
                         eq?))

    (define (generic-function-methods generic)
      (%check 'generic-function-methods 1 generic %generic? "a generic function")
      (append-map generic-own-methods (relatives generic)))

    (define (note-changed! generic)
      (for-each (lambda (generic) (for-each reset-dispatcher! (generic-dispatchers generic)))
                (relatives generic)))

    ;; Has the dispatcher of a front be reset whenever the generic's methods change.
    (define (watch-generic! generic front)
      (set-generic-dispatchers! generic
                                (append (generic-dispatchers front) (generic-dispatchers generic))))

    (define (extend-generics! generic others)
      (set-generic-extends! generic others)
      (for-each (lambda (other)
                  (set-generic-extended-by! other (cons generic (generic-extended-by other))))
                others)
      (note-changed! generic))

    ;; The method's classes as a proper list, each once.
    (define (specializer-list method)
      (let collect ((rest (method-specializers method)) (classes '()))
        (let ((class (if (pair? rest) (car rest) rest)))
          (if (null? rest)
              classes
              (collect (if (pair? rest) (cdr rest) '())
                       (if (memq class classes) classes (cons class classes)))))))

    (define (register-method! method)
      (for-each (lambda (class)
                  (set-class-direct-methods! class (cons method (class-direct-methods class))))
                (specializer-list method)))

    (define (unregister-method! method)
      (for-each (lambda (class)
                  (set-class-direct-methods! class (delq1! method (class-direct-methods class))))
                (specializer-list method)))

    ;; It takes the place of a method with the same specializers. Gives the method.
    (define (insert-method! generic method)
      (for-each (lambda (class) (check-class 'add-method! class)) (specializer-list method))
      (let* ((methods (generic-own-methods generic))
             (rival (find (lambda (other)
                            (equal? (method-specializers other) (method-specializers method)))
                          methods)))
        (when rival
          (unregister-method! rival))
        (set-generic-own-methods! generic
                                  (if rival
                                      (map (lambda (old) (if (eq? old rival) method old)) methods)
                                      (cons method methods)))
        (set-method-generic-function! method generic)
        (register-method! method)
        (note-changed! generic)
        method))

    (define (remove-method! method)
      (let ((generic (method-generic-function method)))
        (set-generic-own-methods! generic (delq method (generic-own-methods generic)))
        (unregister-method! method)
        (note-changed! generic)))

    (define (respecialize-method! method old new)
      (remove-method! method)
      (set-method-specializers! method
                                (let replace ((part (method-specializers method)))
                                  (cond ((pair? part) (cons (replace (car part))
                                                            (replace (cdr part))))
                                        ((eq? part old) new)
                                        (else part))))
      (insert-method! (method-generic-function method) method))

    ;;; Choosing among them.

    ;; Each class has its own accessor methods, and so inherits none.
    (define (applicable? method classes)
      (and (let fits? ((wanted (method-specializers method)) (classes classes))
             (cond ((null? wanted) (null? classes))
                   ((not (pair? wanted)) #t)
                   (else (and (pair? classes)
                              (subclass? (car classes) (car wanted))
                              (fits? (cdr wanted) (cdr classes))))))
           (or (not (subclass? (class-of method) <accessor-method>))
               (eq? (car (method-specializers method)) (car classes)))))

    ;; The first specializers that differ decide. If none do, fewer optional arguments win.
    (define (more-specific? first second classes)
      (let compare ((a (method-specializers first)) (b (method-specializers second))
                    (classes classes))
        (cond ((null? a) #t)
              ((or (null? b) (not (pair? a))) #f)
              ((not (pair? b)) #t)
              ((eq? (car a) (car b)) (compare (cdr a) (cdr b) (cdr classes)))
              (else (eq? (find (lambda (class) (or (eq? class (car a)) (eq? class (car b))))
                               (class-precedence-list (car classes)))
                         (car a))))))

    (define (sort-methods methods classes)
      (sort methods (lambda (a b) (and (more-specific? a b classes)
                                       (not (more-specific? b a classes))))))

    ;; Those that apply to arguments of these classes, the most specific first.
    (define (effective-methods generic classes)
      (sort-methods (filter (lambda (method) (applicable? method classes))
                            (generic-function-methods generic))
                    classes))

    (define (%compute-applicable-methods generic arguments)
      (let ((methods (effective-methods generic (map class-of arguments))))
        (and (pair? methods) methods)))

    (define-generics compute-applicable-methods no-applicable-method no-next-method)

    ;;; Calling them.

    ;; `next` is a thunk that gives the procedure for `next-method`.
    (define (method-runner method next)
      (if (method-maker method)
          ((method-maker method) (next))
          (method-procedure method)))

    (define (chain generic methods classes)
      (cond ((null? methods) (call-route (lambda arguments (no-next-method generic arguments))))
            ((method-router (car methods)) => (lambda (router) (router classes)))
            (else (call-route
                   (method-runner (car methods)
                                  (lambda ()
                                    (route-procedure (chain generic (cdr methods) classes))))))))

    (define (effective-route generic methods classes)
      (if (pair? methods)
          (chain generic methods classes)
          (call-route (lambda arguments (no-applicable-method generic arguments)))))

    ;; A list with a boolean for each argument that some method requires: whether its class matters.
    (define (telling-positions methods all?)
      (define (add specializers positions)
        (if (pair? specializers)
            (cons (or all? (not (eq? (car specializers) <top>))
                      (and (pair? positions) (car positions)))
                  (add (cdr specializers) (if (pair? positions) (cdr positions) '())))
            positions))
      (fold add '() (map method-specializers methods)))

    (define (keys-at positions arguments)
      (cond ((null? arguments) '())
            ((null? positions) #t)
            (else (cons (and (car positions) (class-of (car arguments)))
                        (keys-at (cdr positions) (cdr arguments))))))

    (define standard-generic-classes
      (list <generic> <extended-generic> <generic-with-setter> <accessor>
            <extended-generic-with-setter> <extended-accessor>))

    ;; A program's own class of generic functions may choose the methods in its own way.
    (define (plan generic)
      (let* ((custom? (not (memq (class-of generic) standard-generic-classes)))
             (positions (telling-positions (generic-function-methods generic) custom?)))
        (values (lambda (arguments) (keys-at positions arguments))
                (lambda (keys arguments)
                  (let ((classes (map class-of arguments)))
                    (effective-route generic
                                     (if custom?
                                         (compute-applicable-methods generic arguments)
                                         (effective-methods generic classes))
                                     classes))))))))
