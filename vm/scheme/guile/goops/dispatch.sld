;;; Dispatchers, which choose what a call does by the classes of its arguments. Generic functions
;;; have them, and so do `make`, `slot-ref`, `slot-set!` and `is-a?`.
;;;
;;; A dispatcher sums up the arguments of a call as *keys*, and keeps a *route* for each list of
;;; keys that it has met. At first it looks its routes up in a table. Once it is busy it writes them
;;; out as one procedure, a chain of tests, and compiles that:
;;;
;;;   (case-lambda ((a) (cond ((circle? a) (area<circle> a)) ... (else (look-up a)))) ...)
;;;
;;; The dispatcher's *front* is the generic function that programs call, and holds one or the other.
;;; The JIT inlines what a front holds, and retires that code when it changes.

(define-library (oop goops %dispatch)
  (export make-dispatcher reset-dispatcher! reset-all-dispatchers! make-front memoized-front
          make-route route-procedure route-expression call-route plain-class? quoted)
  (import (only (srfi 1) append-map delete-duplicates filter-map find)
          (oop goops %metaobjects) (oop goops %classes) (oop goops %types))
  (begin
    (define first-patience 24) ; Look-ups before a dispatcher is compiled. It doubles each time.
    (define most-compiled-routes 64)
    (define most-compiled-arguments 40)

    ;;; Routes.

    ;; `write` is #f, or takes the names of the arguments and gives an expression that does as
    ;; `procedure` does. The names end in a dotted one if the route takes any number.
    (define-record-type route (make-route procedure write) route?
      (procedure route-procedure)
      (write route-writer))

    (define (call-route procedure) (make-route procedure #f))

    (define (quoted value) (list 'quote value))

    (define (route-expression route names)
      (let ((callee (quoted (route-procedure route))))
        (cond ((route-writer route) => (lambda (write) (write names)))
              ((list? names) (cons callee names))
              (else (cons* 'apply callee (undotted names))))))

    (define (undotted names)
      (if (pair? names) (cons (car names) (undotted (cdr names))) (list names)))

    ;;; Keys. A key is the argument's class, a keyword that it is, or #f for anything. A list of
    ;;; them that ends in a dotted #t stands for at least one more argument.

    (define (same-keys? a b)
      (if (pair? a)
          (and (pair? b) (eq? (car a) (car b)) (same-keys? (cdr a) (cdr b)))
          (eq? a b)))

    (define (first-key keys)
      (and (pair? keys) (or (car keys) (first-key (cdr keys)))))

    ;; Whether the instances are records that keep their class for good.
    (define (plain-class? class)
      (and (subclass? class <object>)
           (not (class-storage class))
           (not (subclass? class <class>))
           (not (subclass? class <applicable>))))

    (define (key-test key name)
      (when (and (class? key) (not (class-test key)) (plain-class? key))
        (set-class-test! key (%record-predicate key '%direct-instance?)))
      (cond ((keyword? key) `(eq? ,name ,key))
            ((class-test key) `(',(class-test key) ,name))
            ((subclass? key <object>) `(eq? (%instance-class ,name) ',key))
            (else `(eq? (',class-of ,name) ',key))))

    (define (key-tests keys names)
      (cond ((null? keys) '())
            ((not (pair? keys)) `((pair? ,names)))
            ((car keys) (cons (key-test (car keys) (car names)) (key-tests (cdr keys) (cdr names))))
            (else (key-tests (cdr keys) (cdr names)))))

    (define* (names-for keys #:optional (index 0))
      (cond ((pair? keys) (cons (string->symbol (string-append "a" (number->string index)))
                                (names-for (cdr keys) (+ index 1))))
            ((null? keys) '())
            (else 'more)))

    ;;; Dispatchers.

    ;; `plan` is a thunk that gives two procedures: one from a list of arguments to keys, and one
    ;; from the keys and the arguments to a route. It is called when a cache is next needed.
    (define-record-type dispatcher (new-dispatcher front plan cache resets) dispatcher?
      (front dispatcher-front)
      (plan dispatcher-plan)
      (cache dispatcher-cache set-dispatcher-cache!)
      (resets dispatcher-resets set-dispatcher-resets!))

    (define-record-type cache (make-cache keys-of resolve table entries look-ups patience) cache?
      (keys-of cache-keys-of)
      (resolve cache-resolve)
      (table cache-table)                           ; From a first key to a list of entries.
      (entries cache-entries set-cache-entries!)    ; All of them, the newest first.
      (look-ups cache-look-ups set-cache-look-ups!) ; Since it was last compiled.
      (patience cache-patience set-cache-patience!))

    (define-record-type entry (make-entry keys route uses) entry?
      (keys entry-keys)
      (route entry-route)
      (uses entry-uses set-entry-uses!)) ; Only look-ups count.

    (define all-dispatchers (make-doubly-weak-hash-table))

    (define (make-dispatcher front plan)
      (let ((dispatcher (new-dispatcher front plan #f 0)))
        (hashq-set! all-dispatchers dispatcher dispatcher)
        (struct-set! front 0 (looking-up dispatcher))
        dispatcher))

    ;; Forgets the routes, which no longer hold.
    (define (reset-dispatcher! dispatcher)
      (let ((cache (dispatcher-cache dispatcher)))
        (set-dispatcher-resets! dispatcher (+ (dispatcher-resets dispatcher) 1))
        (set-dispatcher-cache! dispatcher #f)
        (when (and cache (> (cache-patience cache) first-patience))
          (struct-set! (dispatcher-front dispatcher) 0 (looking-up dispatcher)))))

    (define (reset-all-dispatchers!)
      (hash-for-each (lambda (dispatcher same) (reset-dispatcher! dispatcher)) all-dispatchers))

    ;; A front for Sonde's own use, which no program sees. `name` is for the JIT's log.
    (define (make-front name plan)
      (let ((front (%new-instance <generic> name)))
        (set-generic-dispatchers! front (list (make-dispatcher front plan)))
        front))

    ;; The front for `key` in a table, made if need be. For a constant key, native code knows it.
    (define-syntax memoized-front
      (syntax-rules ()
        ((_ table key make) (or (%lasting-ref table key) (hashq-set! table key make)))))

    ;;; Looking up. A program's methods, or another thread, may reset the dispatcher at any point.
    ;;; So whatever is installed is withdrawn again if that has happened meanwhile.

    (define (current-cache dispatcher)
      (or (dispatcher-cache dispatcher)
          (let*-values (((resets) (dispatcher-resets dispatcher))
                        ((keys-of resolve) ((dispatcher-plan dispatcher)))
                        ((cache) (make-cache keys-of resolve (make-hash-table) '() 0
                                             first-patience)))
            (set-dispatcher-cache! dispatcher cache)
            (unless (= resets (dispatcher-resets dispatcher))
              (reset-dispatcher! dispatcher))
            cache)))

    (define (entry-for cache arguments)
      (let* ((keys ((cache-keys-of cache) arguments))
             (bucket (hashq-create-handle! (cache-table cache) (first-key keys) '())))
        (let search ((rest (cdr bucket)))
          (cond ((null? rest)
                 (let ((entry (make-entry keys ((cache-resolve cache) keys arguments) 0)))
                   (set-cdr! bucket (cons entry (cdr bucket)))
                   (set-cache-entries! cache (cons entry (cache-entries cache)))
                   entry))
                ((same-keys? (entry-keys (car rest)) keys) (car rest))
                (else (search (cdr rest)))))))

    (define (look-up dispatcher arguments)
      (let* ((cache (current-cache dispatcher))
             (entry (entry-for cache arguments)))
        (set-entry-uses! entry (+ (entry-uses entry) 1))
        (set-cache-look-ups! cache (+ (cache-look-ups cache) 1))
        (when (and (> (cache-look-ups cache) (cache-patience cache))
                   (eq? cache (dispatcher-cache dispatcher)))
          (compile-dispatcher! dispatcher cache))
        (apply (route-procedure (entry-route entry)) arguments)))

    (define (looking-up dispatcher)
      (lambda arguments (look-up dispatcher arguments)))

    ;;; Compiling.

    ;; An entry for any number of arguments counts as one more than it has keys for.
    (define (entry-arity entry)
      (let count ((keys (entry-keys entry)))
        (cond ((pair? keys) (+ 1 (count (cdr keys))))
              ((null? keys) 0)
              (else 1))))

    (define (busiest-entries cache)
      (let ((entries (sort (filter (lambda (entry) (<= (entry-arity entry) most-compiled-arguments))
                                   (reverse (cache-entries cache)))
                           (lambda (a b) (> (entry-uses a) (entry-uses b))))))
        (list-head entries (min (length entries) most-compiled-routes))))

    (define (clause-for dispatcher entries)
      (let ((names (names-for (entry-keys (car entries)))))
        `(,names
          (cond ,@(map (lambda (entry)
                         `((and ,@(key-tests (entry-keys entry) names))
                           ,(route-expression (entry-route entry) names)))
                       entries)
                (else (%unlikely)
                      (',look-up ',dispatcher ,(if (list? names)
                                                    `(list ,@names)
                                                    `(cons* ,@(undotted names)))))))))

    (define (compile-dispatcher! dispatcher cache)
      (define entries (busiest-entries cache))
      (define (clause arity)
        (clause-for dispatcher (filter (lambda (entry) (= (entry-arity entry) arity)) entries)))
      (set-cache-look-ups! cache 0)
      (set-cache-patience! cache (* 2 (cache-patience cache)))
      (struct-set! (dispatcher-front dispatcher) 0
                   (%compile-built-in
                    '%dispatch
                    `(case-lambda
                       ,@(map clause (sort (delete-duplicates (map entry-arity entries)) <))
                       (arguments (',look-up ',dispatcher arguments)))))
      (unless (eq? cache (dispatcher-cache dispatcher))
        (struct-set! (dispatcher-front dispatcher) 0 (looking-up dispatcher))))))
