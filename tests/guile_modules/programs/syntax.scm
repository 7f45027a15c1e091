(define-module (syntax) #:use-module (system syntax) #:use-module (system base compile))

(define (show . values) (write values) (newline))
(define here (current-module))

;; Places.
(define-syntax place-of
  (lambda (use)
    (syntax-case use ()
      ((_ form)
       (let ((source (syntax-source #'form)))
         #`(list #,(basename (assq-ref source 'filename)) #,(assq-ref source 'line)
                 #,(assq-ref source 'column)))))))
(show (place-of (a b)) (syntax? #'a) (syntax? 'a) (string? (syntax-session-id)))
(show (assq-ref (current-source-location) 'line))

;; Meanings.
(define-syntax kind-of
  (lambda (use)
    (syntax-case use ()
      ((_ name)
       (call-with-values (lambda () (syntax-local-binding #'name))
         (lambda (kind detail)
           #`'#,(datum->syntax use (if (eq? kind 'global) (list kind detail) kind))))))))
(show (let ((x 1)) (kind-of x)) (kind-of show) (kind-of place-of) (kind-of if)
      (let-syntax ((m (syntax-rules ()))) (kind-of m)))

(define-syntax locals
  (lambda (use)
    (syntax-case use ()
      ((keyword) #`(list #,@(syntax-locally-bound-identifiers #'keyword))))))
(show (let ((a 1)) (let ((b 2)) (locals))))

;; Transformers as values.
(define-syntax swap (let () (syntax-rules () ((_ a b) (list b a)))))
(show (swap 1 2) (syntax->datum ((macro-transformer (module-ref here 'swap)) #'(swap x y))))
(module-define! here 'three (make-syntax-transformer 'three 'macro (lambda (use) 3)))
(show (three) (macro-name (module-ref here 'three)) (macro-type (module-ref here 'swap)))

;; Ellipses.
(define-syntax define-lister
  (lambda (use)
    (syntax-case use ()
      ((_ name item ...)
       #'(define-syntax name
           (lambda (inner)
             (with-ellipsis :::
               (syntax-case inner ()
                 ((_ more :::) #'(list item ... more :::))))))))))
(define-lister after-ab 'a 'b)
(show (after-ab 1 2) (syntax->datum (quote-syntax (x ...))))

;; The definitions in a let-syntax are spliced, and its macros are not.
(define (helper) 'outer)
(let-syntax ((helper (lambda (use) #`(define #,(datum->syntax use 'captured) 'inner)))
             (twice (syntax-rules () ((_ x) (list x (helper))))))
  (helper)
  (define (pair-up x) (twice x)))
(define (local)
  (letrec-syntax ((count (syntax-rules () ((_) 0) ((_ x . more) (+ 1 (count . more))))))
    (define counted (count a b c)))
  counted)
(show captured (pair-up 1) (helper) (defined? 'twice) (local))

;; Evaluation.
(show (eval '(begin (use-modules (ice-9 local-eval))
                    (local-eval '(* x 2) (let ((x 21)) (the-environment))))
            (make-fresh-user-module)))
(show (eval #'(swap 1 2) here) (eval (list #'swap 3 4) (make-module))
      (primitive-eval (macroexpand '(swap 5 6)))
      ((compile '(lambda (x) (swap x 0)) #:env here) 7)
      (eval-string "(define-module (passing)) (module-name (current-module))")
      (eq? here (current-module)))

;; An included file sees the macros of each `let-syntax` around it.
(let-syntax ((basename (syntax-rules () ((_ path) 'hidden))))
  (let-syntax ((current-load-port (syntax-rules () ((_) (error "not reached")))))
    (include-from-path "garden/greeting.scm")))
