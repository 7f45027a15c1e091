;;; Guile's read options and `read-hash-extend`; vm/front/read/lex_options.c obeys them.

;; In the order of ReadOption's bits. `positions` bears only on `read`: code always has them.
(define %read-option-names
  '(square-brackets r7rs-symbols r6rs-hex-escapes hungry-eol-escapes case-insensitive prefix
    postfix curly-infix positions))

(define (%read-option-bit name)
  (ash 1 (- (length %read-option-names) (length (memq name %read-option-names)))))

(define (%read-option? name)
  (logtest (%read-options) (%read-option-bit name)))

(define (%switch-read-option! name on?)
  (let ((others (logand (%read-options) (lognot (%read-option-bit name)))))
    (%set-read-options! (if on? (logior others (%read-option-bit name)) others))))

(define (%read-switch? name)
  (and (memq name %read-option-names) (not (memq name '(prefix postfix)))))

(define (%switch-read-options! who names on?)
  (%check-each who 1 names %read-switch? "a read option")
  (for-each (lambda (name) (%switch-read-option! name on?)) names)
  (read-options-interface))

(define (read-enable . names) (%switch-read-options! 'read-enable names #t))
(define (read-disable . names) (%switch-read-options! 'read-disable names #f))

(define (%set-keyword-style! style)
  (%check 'read-set! 2 style (lambda (style) (memq style '(#f prefix postfix)))
          "#f, prefix or postfix")
  (%switch-read-option! 'prefix (eq? style 'prefix))
  (%switch-read-option! 'postfix (eq? style 'postfix)))

(define (%read-option-list)
  (define (those-set . names) (filter %read-option? names))
  (append (those-set 'r7rs-symbols 'curly-infix 'hungry-eol-escapes 'square-brackets
                     'r6rs-hex-escapes)
          (list 'keywords (or-map identity (those-set 'prefix 'postfix)))
          (those-set 'case-insensitive 'positions)))

(define (read-options . options)
  (%set-or-show-options read-options-interface options))

;; Given a list such as `read-options` returns, this sets all the options to it.
(define read-options-interface
  (case-lambda
    (() (%read-option-list))
    ((options)
     (%check 'read-options-interface 1 options list? "a list of read options")
     (let ((before (%read-option-list)))
       (%set-read-options! 0)
       (let next ((rest options))
         (cond ((null? rest)
                before)
               ((and (eq? (car rest) 'keywords) (pair? (cdr rest)))
                (%set-keyword-style! (cadr rest))
                (next (cddr rest)))
               (else
                (read-enable (car rest))
                (next (cdr rest)))))))))

(define-syntax read-set!
  (syntax-rules ()
    ((_ name value) (%read-set! 'name value))))

(define (%read-set! name value)
  (%check 'read-set! 1 name (lambda (name) (eq? name 'keywords)) "keywords")
  (%set-keyword-style! value))

(define (%prefer-extensions! . extensions)
  (set! %load-extensions
        (append extensions (filter (lambda (old) (not (member old extensions))) %load-extensions))))

(define (install-r6rs!)
  (%prefer-extensions! ".guile.sls" ".sls")
  (read-enable 'r6rs-hex-escapes 'hungry-eol-escapes))

(define (install-r7rs!)
  (install-r6rs!)
  (%prefer-extensions! ".guile.sld" ".sld")
  (read-enable 'r7rs-symbols))

(define primitive-read %guile:read)

;;; Extensions.

(define current-reader (%wrap-parameter (%reader-parameter)))

(define %read-hash-procedures (make-fluid '()))
(define (%current-hash-procedures) (fluid-ref %read-hash-procedures))

(define-syntax read-hash-procedures
  (identifier-syntax (_ (fluid-ref %read-hash-procedures))
                     ((set! _ procedures) (fluid-set! %read-hash-procedures procedures))))

(define (read-hash-procedure char)
  (assv-ref (%current-hash-procedures) char))

(define (read-hash-extend char procedure)
  (%check 'read-hash-extend 1 char char? "a character")
  (when procedure
    (%check-procedure 'read-hash-extend 2 procedure))
  (let ((others (filter (lambda (entry) (not (eqv? (car entry) char))) (%current-hash-procedures))))
    (fluid-set! %read-hash-procedures (if procedure (acons char procedure others) others))))
