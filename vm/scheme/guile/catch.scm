;;; Catching by key; throwing is in vm/builtins/guile/throw.c.
;;;
;;; These are ordinary exception handlers. One that does not want an exception hands it outward
;;; from the place of the raise, so a trace shows one raise however many it passes.

;; Calls `thunk`. If that raises something that is `wanted?`, unwinds, and then calls `handler`.
(define (%catch wanted? thunk handler)
  (let ((tag (list 'catch)))
    (%call-with-prompt
     tag
     (lambda ()
       (%with-handler (lambda (condition)
                        (if (wanted? condition)
                            (%throw (%prompt-continuation
                                     (car (%find-prompt tag (%unsearched-winders))))
                                    (list %aborted condition))
                            (%call-handler condition)))
                      thunk))
     handler)))

(define (%key? object)
  (or (eq? object #t) (symbol? object)))

(define (%has-key? condition key)
  (or (eq? key #t) (eq? key (exception-kind condition))))

(define (%apply-to-throw handler condition)
  (apply handler (exception-kind condition) (exception-args condition)))

(define (%check-catch who key thunk handler)
  (%check who 1 key %key? "a symbol or #t")
  (%check-procedure who 2 thunk)
  (%check-procedure who 3 handler))

(define catch
  (case-lambda
    ((key thunk handler)
     (%check-catch 'catch key thunk handler)
     (%catch (lambda (condition) (%has-key? condition key))
             thunk
             (lambda (condition) (%apply-to-throw handler condition))))
    ((key thunk handler before-unwinding)
     (%check-catch 'catch key thunk handler)
     (when before-unwinding
       (%check-procedure 'catch 4 before-unwinding))
     (catch key
            (if before-unwinding (lambda () (with-throw-handler key thunk before-unwinding)) thunk)
            handler))))

;; Unlike other handlers, this one runs with all those of the throw in force, inner ones too.
(define (with-throw-handler key thunk handler)
  (define running? (make-parameter #f))
  (define (unmasked handlers)
    (vector (filter procedure? handlers) #f #f))
  (%check-catch 'with-throw-handler key thunk handler)
  (%with-handler (lambda (condition)
                   (when (and (%has-key? condition key) (not (running?)))
                     (parameterize ((running? #t))
                       (%with-handler (unmasked (%handlers))
                                      (lambda () (%apply-to-throw handler condition)))))
                   (%call-handler condition))
                 thunk))

(define-syntax false-if-exception
  (syntax-rules ()
    ((_ expression)
     (%in-frame (%false-if-exception (lambda () expression))))))

(define (%false-if-exception thunk)
  (%catch (lambda (condition) #t) thunk (lambda (condition) #f)))

;; `with-exception-handler`, given keywords.
(define (%with-handler-options handler thunk options)
  (%let-keywords 'with-exception-handler options
      ((unwind? #:unwind? #f) (type #:unwind-for-type #t))
    (cond ((not unwind?)
           (%with-handler handler thunk))
          ((%key? type)
           (%catch (lambda (condition) (%has-key? condition type)) thunk handler))
          ((exception-type? type)
           (%catch (lambda (condition) (%find-component type condition)) thunk handler))
          (else
           (%wrong-type 'with-exception-handler 0 type
                        "an exception type, a symbol or #t after #:unwind-for-type")))))

(define (raise-exception object . options)
  (%let-keywords 'raise-exception options ((continuable? #:continuable? #f))
    (if continuable? (raise-continuable object) (raise object))))

(define (system-error-errno thrown)
  (%check 'system-error-errno 1 thrown pair? "a list of a key and arguments")
  (and (eq? (car thrown) 'system-error)
       (let ((data (list-ref thrown 4)))
         (and (pair? data) (car data)))))

;; A printer takes a port, the key, the arguments, and a thunk that prints them in the usual way.
(define %exception-printers (make-hash-table))

(define (set-exception-printer! key printer)
  (%check-procedure 'set-exception-printer! 2 printer)
  (hashq-set! %exception-printers key printer)
  *unspecified*)

(define (%print-exception print-plainly port key arguments)
  (let ((printer (hashq-ref %exception-printers key))
        (print-as-usual (lambda () (print-plainly port key arguments))))
    (if printer (printer port key arguments print-as-usual) (print-as-usual))
    (newline port)))

(define (%print-throw port key arguments)
  (display (%catch (lambda (condition) #t) (lambda () (apply throw key arguments)) %condition-text)
           port))

(define (print-exception port frame key arguments)
  (%print-exception %print-throw port key arguments))

(define (%guile:print-exception port frame key arguments)
  (%print-exception %print-throw-as-guile port key arguments))

;; The keys whose arguments are those of `scm-error`.
(define %error-keys
  '(goops-error host-not-found misc-error no-data no-recovery null-pointer-error out-of-memory
    out-of-range program-error read-error regular-expression-syntax signal stack-overflow
    system-error try-again unbound-variable wrong-number-of-args wrong-type-arg))

(define (%print-throw-as-guile port key arguments)
  (cond ((and (memq key %error-keys) (>= (length arguments) 3) (string? (cadr arguments)))
         (when (car arguments)
           (format port "In procedure ~a: " (car arguments)))
         (apply format port (cadr arguments) (or (caddr arguments) '())))
        ((memq key '(syntax-error keyword-argument-error)) (%print-throw port key arguments))
        ((and (eq? key '%exception) (= (length arguments) 1) (exception? (car arguments)))
         (display "ERROR:" port)
         (let ((components (simple-exceptions (car arguments))))
           (for-each (lambda (number component) (%print-component port number component))
                     (iota (length components) 1)
                     components)))
        (else (format port "Throw to key `~a' with args `~s'." key arguments))))

(define (%print-component port number component)
  (let* ((type (record-type-descriptor component))
         (fields (record-type-fields type)))
    (format port "~%  ~a. ~a~a" number (record-type-name type) (if (null? fields) "" ":"))
    (if (= (length fields) 1)
        (format port " ~s" (struct-ref component 0))
        (for-each (lambda (index field)
                    (format port "~%      ~a: ~s" field (struct-ref component index)))
                  (iota (length fields))
                  fields))))
