;;; Guile's options for printing, debugging and compiling. Those for reading are in read.scm.

;; Takes a name that is one of `switches`, or `fixed` if that is being set to what it always is.
(define (%check-switch who name on? switches fixed)
  (unless (or (memq name switches) (and on? (eq? name fixed)))
    (%fail who "Sonde cannot change this option:" name)))

;; What `read-options` and its like do, given their arguments. A list sets all the options, and
;; anything else, such as `help`, shows them.
(define (%set-or-show-options interface arguments)
  (cond ((null? arguments) (interface))
        ((list? (car arguments)) (interface (car arguments)))
        (else (write (interface)) (newline))))

(define print-options-interface
  (case-lambda
    (() (append (if (%print-bars) '(r7rs-symbols) '()) '(escape-newlines)))
    ((options)
     (let ((before (print-options-interface)))
       (print-disable 'r7rs-symbols)
       (apply print-enable options)
       before))))

(define (print-options . options)
  (%set-or-show-options print-options-interface options))

(define (%switch-print-options! who names on?)
  (for-each (lambda (name)
              (%check-switch who name on? '(r7rs-symbols) 'escape-newlines)
              (when (eq? name 'r7rs-symbols)
                (%print-bars on?)))
            names)
  (print-options))

(define (print-enable . names) (%switch-print-options! 'print-enable names #t))
(define (print-disable . names) (%switch-print-options! 'print-disable names #f))

;;; An uncaught error always has a backtrace. `depth` and `width` are for `backtrace`. `stack` limits
;;; the C stack in Guile, which no recursion uses here, so a limit of none is true already.

(define %backtrace-depth 20)
(define %backtrace-columns 79)

(define debug-options-interface
  (case-lambda
    (() (list 'stack 0 'backtrace 'depth %backtrace-depth 'width %backtrace-columns))
    ((options)
     (let ((before (debug-options-interface)))
       (let next ((rest options))
         (cond ((null? rest) before)
               ((and (pair? (cdr rest)) (number? (cadr rest)))
                (%debug-set! (car rest) (cadr rest))
                (next (cddr rest)))
               (else
                (debug-enable (car rest))
                (next (cdr rest)))))))))

(define (debug-options . options)
  (%set-or-show-options debug-options-interface options))

(define (%switch-debug-options! who names on?)
  (for-each (lambda (name) (%check-switch who name on? '() 'backtrace)) names)
  (debug-options))

(define (debug-enable . names) (%switch-debug-options! 'debug-enable names #t))
(define (debug-disable . names) (%switch-debug-options! 'debug-disable names #f))

(define-syntax debug-set!
  (syntax-rules ()
    ((_ name value) (%debug-set! 'name value))))

(define (%debug-set! name value)
  (%check-switch 'debug-set! name #f '(stack depth width) #f)
  (%check-count 'debug-set! 2 value)
  (case name
    ((depth) (set! %backtrace-depth value))
    ((width) (set! %backtrace-columns (max 1 (min value 10000)))))
  (debug-options))

;;; Sonde compiles every file as it loads it, and keeps nothing, whatever a program sets these to.

(define %load-should-auto-compile #f)
(define %fresh-auto-compile #f)
(define %compile-fallback-path #f)

;;; Errors and places.

(define (display-error frame port origin template arguments data)
  (when origin
    (format port "In procedure ~a: " origin))
  (apply simple-format port template (or arguments '()))
  (newline port))

(define-syntax current-source-location
  (lambda (form)
    (list #'quote (datum->syntax #'quote (syntax-source form)))))
