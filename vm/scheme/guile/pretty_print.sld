;;; The pretty printer. A value that fits goes on one line. Otherwise a list is laid out as code if
;;; it starts with a symbol, and with an element a line if not.

(define-library (ice-9 pretty-print)
  (gives-way)
  (export pretty-print)
  (begin
    (define abbreviations
      '((quote . "'") (quasiquote . "`") (unquote . ",") (unquote-splicing . ",@")))

    (define (abbreviation value)
      (and (pair? value) (pair? (cdr value)) (null? (cddr value))
           (assq-ref abbreviations (car value))))

    (define longest-aligned-operator 5)
    (define body-indent 2)

    ;; The value's text on one line, or #f if that takes more than `room` characters.
    (define (one-line value print room)
      (let ((port (open-output-string)))
        (define (put text)
          (write-string text port)
          (<= (port-column port) room))
        (define (walk value)
          (cond ((abbreviation value) => (lambda (prefix) (and (put prefix) (walk (cadr value)))))
                ((pair? value) (and (put "(") (walk (car value)) (walk-rest (cdr value))))
                ((vector? value) (and (put "#") (walk (vector->list value))))
                (else (put (object->string value print)))))
        (define (walk-rest rest)
          (cond ((null? rest) (put ")"))
                ((pair? rest) (and (put " ") (walk (car rest)) (walk-rest (cdr rest))))
                (else (and (put " . ") (walk rest) (put ")")))))
        (and (walk value) (get-output-string port))))

    ;;; The page.

    (define-record-type page
      (make-page port print width widest prefix)
      page?
      (port page-port)
      (print page-print)
      (width page-width)
      (widest page-widest)
      (prefix page-prefix))

    (define (put page text) (write-string text (page-port page)))
    (define (put-whole page value) ((page-print page) value (page-port page)))
    (define (column page) (port-column (page-port page)))

    (define (break page indent)
      (put page "\n")
      (put page (page-prefix page))
      (put page (make-string (- indent (string-length (page-prefix page))) #\space)))

    ;;; Laying out. `closers` is the number of brackets that follow the value. A `style` is one of
    ;;; `show-list` and `show-form`, and lays out a list.

    (define (show page value closers style)
      (define room (min (- (page-width page) (column page) closers) (- (page-widest page) 1)))
      (cond ((not (or (pair? value) (vector? value))) (put-whole page value))
            ((one-line value (page-print page) room) => (lambda (text) (put page text)))
            ((vector? value)
             (put page "#")
             (show-list page (vector->list value) closers))
            (else (style page value closers))))

    (define (show-first page rest closers style)
      (show page (car rest) (if (null? (cdr rest)) (+ closers 1) 0) style))

    ;; Ends a list, whose next element goes at this column and the others at `indent`.
    (define (show-elements page rest indent closers style)
      (cond ((null? rest) (put page ")"))
            ((pair? rest)
             (show-first page rest closers style)
             (unless (null? (cdr rest))
               (break page indent))
             (show-elements page (cdr rest) indent closers style))
            (else
             (put page ".")
             (break page indent)
             (show page rest (+ closers 1) style)
             (put page ")"))))

    (define (show-list page list closers)
      (put page "(")
      (show-elements page list (column page) closers show-form))

    (define (show-aligned page form closers style)
      (put page "(")
      (put-whole page (car form))
      (put page " ")
      (show-elements page (cdr form) (column page) closers style))

    ;; The operands that `styles` lay out are aligned after the operator; the rest are a body.
    (define (show-body page form closers named? styles body-style)
      (let ((indent (+ (column page) body-indent)))
        (put page "(")
        (put-whole page (car form))
        (when named?
          (put page " ")
          (put-whole page (cadr form)))
        (let next ((rest (if named? (cddr form) (cdr form))) (styles styles) (aligned #f))
          (cond ((null? rest) (put page ")"))
                ((and (pair? rest) (pair? styles))
                 (if aligned (break page aligned) (put page " "))
                 (let ((start (column page)))
                   (show-first page rest closers (car styles))
                   (next (cdr rest) (cdr styles) start)))
                (else
                 (break page indent)
                 (show-elements page rest indent closers body-style))))))

    (define (show-form page form closers)
      (define (body named? . styles)
        (show-body page form closers named? styles show-form))
      (cond ((abbreviation form)
             (put page (abbreviation form))
             (show page (cadr form) closers show-form))
            ((or (not (symbol? (car form))) (null? (cdr form)))
             (show-list page form closers))
            (else
             (case (car form)
               ((lambda lambda* let* letrec letrec* define define* define-public define-syntax
                        let-syntax letrec-syntax with-syntax syntax-rules)
                (body #f show-list))
               ((let) (body (and (pair? (cdr form)) (symbol? (cadr form))) show-list))
               ((if set!) (body #f show-form))
               ((do) (body #f show-list show-list))
               ((begin) (body #f))
               ((cond) (show-aligned page form closers show-list))
               ((case) (show-body page form closers #f (list show-form) show-list))
               (else
                (if (> (string-length (symbol->string (car form))) longest-aligned-operator)
                    (body #f)
                    (show-aligned page form closers show-form)))))))

    (define (pretty-print value . arguments)
      (let* ((has-port? (and (pair? arguments) (not (keyword? (car arguments)))))
             (options (if has-port? (cdr arguments) arguments)))
        (%let-keywords 'pretty-print options
            ((port #:port (if has-port? (car arguments) (current-output-port)))
             (width #:width 79)
             (widest #:max-expr-width 50)
             (prefix #:per-line-prefix "")
             (display? #:display? #f))
          (%check 'pretty-print 0 port output-port? "an output port")
          (%check 'pretty-print 0 width %count? "a number of columns after #:width")
          (%check 'pretty-print 0 widest %count? "a number of columns after #:max-expr-width")
          (%check 'pretty-print 0 prefix string? "a string after #:per-line-prefix")
          (let ((page (make-page (open-output-string) (if display? %program-display %program-write)
                                 width widest prefix)))
            (put page prefix)
            (if (%circular? value) (put-whole page value) (show page value 0 show-form))
            (put page "\n")
            (write-string (get-output-string (page-port page)) port)))))))
