;;; Guile's interfaces to its VM, as layers over hooks, the tracer and coverage; see watchers.scm.

(define-library (system vm vm)
  (export %vm:vm-trace-level %vm:set-vm-trace-level! vm-engine set-vm-engine! set-default-vm-engine!
          call-with-vm call-with-stack-overflow-handler
          vm-add-apply-hook! vm-remove-apply-hook! vm-add-return-hook! vm-remove-return-hook!
          vm-add-next-hook! vm-remove-next-hook! vm-add-abort-hook! vm-remove-abort-hook!
          vm-add-push-frame-hook! vm-remove-push-frame-hook!
          vm-add-pop-frame-hook! vm-remove-pop-frame-hook!)
  (begin
    ;; Either engine runs hooks, and neither is slower for it.
    (define engine 'debug)

    (define (vm-engine) engine)

    (define (check-engine who name)
      (unless (memq name '(regular debug))
        (%wrong-type who 1 name "regular or debug")))

    (define (set-vm-engine! name)
      (check-engine 'set-vm-engine! name)
      (set! engine name))

    (define (set-default-vm-engine! name)
      (check-engine 'set-default-vm-engine! name))

    (define (call-with-vm procedure . arguments)
      (apply procedure arguments))

    ;; The handler runs as an async, under the limits that were there before. If it returns, it
    ;; gives how many more words the stack may take.
    (define (call-with-stack-overflow-handler words thunk handler)
      (define who 'call-with-stack-overflow-handler)
      (define (bytes-in position words)
        (* 8 (%in-range who position words 1 (expt 2 48))))
      (%check-procedures who 2 thunk handler)
      (let* ((limits (%stack-limits))
             (outer (limits))
             (limit (list (+ (%stack-depth) (bytes-in 1 words)))))
        (define (overflow)
          (when (and (memq limit (limits)) (> (%stack-depth) (car limit)))
            (let ((more (parameterize ((limits outer)) (handler))))
              (set-car! limit (+ (car limit) (bytes-in 0 more)))
              (overflow))))
        (set-cdr! limit (lambda () (system-async-mark overflow)))
        (parameterize ((limits (cons limit outer)))
          (thunk))))

    (define-syntax define-hook
      (syntax-rules ()
        ((_ event add! remove!)
         (begin
           (define removers '())
           (define (add! handler)
             (%check-procedures 'add! 1 handler)
             (let ((remover (%add-watcher! (%event-watcher 'event handler #f))))
               (set! removers (acons handler remover removers))))
           (define (remove! handler)
             (let ((entry (assq handler removers)))
               (when entry
                 (set! removers (delq entry removers))
                 ((cdr entry)))))))))

    (define-hook apply vm-add-apply-hook! vm-remove-apply-hook!)
    (define-hook return vm-add-return-hook! vm-remove-return-hook!)
    (define-hook next-instruction vm-add-next-hook! vm-remove-next-hook!)
    (define-hook abort vm-add-abort-hook! vm-remove-abort-hook!)
    (define-hook push-frame vm-add-push-frame-hook! vm-remove-push-frame-hook!)
    (define-hook pop-frame vm-add-pop-frame-hook! vm-remove-pop-frame-hook!)))

(define-library (system vm frame)
  (export frame-bindings frame-lookup-binding frame-object-binding frame-object-name
          frame-environment frame-call-representation frame-return-values
          binding-index binding-name (rename binding-index binding-slot) binding-representation
          binding-ref binding-set!)
  (begin
    ;; It reads through its frame, and so is good for no longer.
    (define-record-type <binding>
      (make-binding frame index name)
      binding?
      (frame binding-frame)
      (index binding-index)
      (name binding-name))

    (define (binding-representation binding)
      (unless (binding? binding)
        (%wrong-type 'binding-representation 1 binding "a binding"))
      'scm)

    (define (binding-ref binding)
      (cdr (list-ref (%frame-variables (binding-frame binding)) (binding-index binding))))

    (define (binding-set! binding value)
      (%fail 'binding-set! "a handler cannot assign a variable; use set! at a breakpoint"))

    (define* (frame-bindings frame #:optional top-frame?)
      (let ((variables (%frame-variables frame)))
        (map (lambda (variable index) (make-binding frame index (car variable)))
             variables
             (iota (length variables)))))

    (define (innermost-binding frame wanted?)
      (or-map (lambda (binding) (and (wanted? binding) binding)) (reverse (frame-bindings frame))))

    (define (frame-lookup-binding frame name)
      (innermost-binding frame (lambda (binding) (eq? (binding-name binding) name))))

    (define (frame-object-binding frame object)
      (innermost-binding frame (lambda (binding) (eq? (binding-ref binding) object))))

    (define (frame-object-name frame object)
      (and=> (frame-object-binding frame object) binding-name))

    (define (frame-environment frame)
      (%frame-variables frame))

    (define* (frame-call-representation frame #:key top-frame?)
      (cons (or (frame-procedure-name frame) '_) (frame-arguments frame)))))

(define-library (system vm trace)
  (export call-with-trace trace-calls-to-procedure trace-calls-in-procedure
          trace-instructions-in-procedure)
  (begin
    (define (trace-trap who procedure prefix . options)
      (%check-procedures who 1 procedure)
      (unless (string? prefix)
        (%wrong-type who 0 prefix "a string after #:prefix"))
      (let ((trace (apply %make-trace (string->symbol prefix) options)))
        (%make-trap (lambda ()
                      (%trace-start trace)
                      (lambda () (%trace-stop trace))))))

    (define* (trace-calls-to-procedure procedure
                                       #:key (width 80) (prefix "trace: ") (max-indent 10))
      (trace-trap 'trace-calls-to-procedure procedure prefix
                  #:only procedure #:width width #:max-indent max-indent))

    (define* (trace-calls-in-procedure procedure
                                       #:key (width 80) (prefix "trace: ") (max-indent 10))
      (trace-trap 'trace-calls-in-procedure procedure prefix
                  #:within procedure #:width width #:max-indent max-indent))

    (define* (trace-instructions-in-procedure procedure #:key (width 80) (max-indent 10))
      (trace-trap 'trace-instructions-in-procedure procedure "trace: " #:within procedure
                  #:instructions? #t #:calls? #f #:width width #:max-indent max-indent))))

(define-library (system vm coverage)
  (export with-code-coverage %coverage:coverage-data? %coverage:coverage-data->lcov
          %coverage:instrumented-source-files %coverage:line-execution-counts
          %coverage:procedure-execution-count instrumented/executed-lines)
  (begin
    (define (with-code-coverage thunk)
      (%check-procedures 'with-code-coverage 1 thunk)
      (let ((data (%make-coverage)))
        (call-with-values
            (lambda ()
              (dynamic-wind (lambda () (%coverage-start data))
                            thunk
                            (lambda () (%coverage-stop data))))
          (lambda results (apply values data results)))))

    (define (instrumented/executed-lines data file)
      (let ((lines (or (%coverage:line-execution-counts data file) '())))
        (values (length lines) (length (filter (lambda (line) (> (cdr line) 0)) lines)))))))
