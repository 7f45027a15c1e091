;;; The SRFIs of a few names each.

(define-library (srfi 2)
  (export and-let*)
  (begin
    (define-syntax and-let*
      (syntax-rules ()
        ((_ ()) #t)
        ((_ () body ...) (let () body ...))
        ((_ ((name test))) (let ((name test)) name))
        ((_ ((test))) test)
        ((_ ((malformed ...) . more) . body) (and-let-clause (malformed ...) more body))
        ((_ (name)) (and-let-variable name name))
        ((_ (name . more) . body) (and-let-variable name (and name (and-let* more . body))))))

    (define-syntax and-let-clause
      (syntax-rules ()
        ((_ (name test) more body) (let ((name test)) (and name (and-let* more . body))))
        ((_ (test) more body) (and test (and-let* more . body)))
        ((_ clause more body)
         (syntax-error "and-let*: expected (name test), (test) or a name, got" clause))))

    ;; Only a name can be bound, so this refuses any other clause.
    (define-syntax and-let-variable
      (syntax-rules ()
        ((_ name expression) (begin (let ((name #f)) #f) expression))))))

(define-library (srfi 6)
  (export open-input-string open-output-string get-output-string))

(define-library (srfi 8)
  (export receive)
  (begin
    (define-syntax receive
      (syntax-rules ()
        ((_ formals expression body more ...)
         (let-values ((formals expression)) body more ...))))))

(define-library (srfi 9)
  (export define-record-type))

(define-library (srfi 11)
  (export let-values let*-values))

(define-library (srfi 16)
  (export case-lambda))

(define-library (srfi 23)
  (export error))

(define-library (srfi 26)
  (export cut cute)
  (begin
    (define-syntax cut
      (syntax-rules ()
        ((_ slot more ...) (specialize #f () () () slot more ...))))

    (define-syntax cute
      (syntax-rules ()
        ((_ slot more ...) (specialize #t () () () slot more ...))))

    ;; Moves each slot into the call, and into the parameters or the bindings that are made early.
    (define-syntax specialize
      (syntax-rules (<> <...>)
        ((_ early? bindings parameters call)
         (let bindings (lambda parameters call)))
        ((_ early? bindings (parameter ...) (operator operand ...) <...>)
         (let bindings (lambda (parameter ... . rest) (apply operator operand ... rest))))
        ((_ early? bindings parameters call <...> slot ...)
         (syntax-error "<...> belongs last in cut or cute, after the procedure"))
        ((_ early? bindings (parameter ...) (part ...) <> slot ...)
         (specialize early? bindings (parameter ... argument) (part ... argument) slot ...))
        ((_ #f bindings parameters (part ...) expression slot ...)
         (specialize #f bindings parameters (part ... expression) slot ...))
        ((_ #t (binding ...) parameters (part ...) expression slot ...)
         (specialize #t (binding ... (value expression)) parameters (part ... value) slot ...))))))

(define-library (srfi 28)
  (export format)
  (begin
    (define (format template . objects)
      (%check 'format 1 template string? "a string")
      (let ((port (open-output-string)))
        (let loop ((chars (string->list template)) (objects objects))
          (cond ((null? chars) (get-output-string port))
                ((not (char=? (car chars) #\~))
                 (write-char (car chars) port)
                 (loop (cdr chars) objects))
                (else
                 (case (and (pair? (cdr chars)) (char-downcase (cadr chars)))
                   ((#\a #\s)
                    => (lambda (directive)
                         (when (null? objects)
                           (%fail 'format "too few arguments for" template))
                         ((if (char=? directive #\a) display write) (car objects) port)
                         (loop (cddr chars) (cdr objects))))
                   ((#\%) (newline port) (loop (cddr chars) objects))
                   ((#\~) (write-char #\~ port) (loop (cddr chars) objects))
                   (else (%fail 'format "expected a, s, % or ~ after each ~ in" template))))))))))

(define-library (srfi 31)
  (export rec)
  (begin
    (define-syntax rec
      (syntax-rules ()
        ((_ (name . parameters) body ...) (rec name (%user-lambda parameters body ...)))
        ((_ name value) (letrec ((name value)) name))))))

(define-library (srfi 39)
  (export make-parameter parameterize current-input-port current-output-port current-error-port
          with-parameters*)
  (begin
    (define (with-parameters* parameters new-values thunk)
      (%check 'with-parameters* 1 parameters list? "a list")
      (with-fluids* (map parameter-fluid parameters)
                    (map (lambda (parameter value)
                           ((or (%parameter-converter parameter) identity) value))
                         parameters new-values)
                    thunk))))

(define-library (srfi 98)
  (export get-environment-variable get-environment-variables))
