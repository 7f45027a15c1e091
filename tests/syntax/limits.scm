;; Macros that never end, and code nested without end, get errors; large and deep code that is
;; within the limits works.
;modes default
(define (try form)
  (display (guard (e ((error-object? e) (error-object-message e)))
             (eval form (interaction-environment))))
  (newline))
(define (nested count wrap)
  (do ((i 0 (+ i 1)) (form 0 (wrap form))) ((= i count) form)))

(define-syntax same (syntax-rules () ((_ x) (same x))))
(try '(same 1)) ;=> expansion passed its limit of 256 MB for one top-level form; <*>
(define-syntax wider (syntax-rules () ((_ x ...) (wider x ... x ...))))
(try '(wider 1)) ;=> expansion passed its limit of 256 MB for one top-level form; <*>
(define-syntax deeper (syntax-rules () ((_ x) (+ 1 (deeper x)))))
(try '(deeper 1)) ;=> code nests more than 4000 levels deep once its macros are expanded
(try '#0=(+ 1 #0#)) ;=> code nests more than 4000 levels deep once its macros are expanded
(try '#1=(+ 1 . #1#)) ;=> a circular list may appear in code only under quote

(try (nested 3900 (lambda (form) `(+ 1 ,form)))) ;=> 3900
(try (nested 900 (lambda (form) `(let ((x 1)) (define y 2) y ,form)))) ;=> 0
(try (nested 900 (lambda (form) `(guard (e (#f)) ,form)))) ;=> 0
(try `(pair? ',(nested 100000 list))) ;=> #t
(try (list 'length (list 'quasiquote (make-list 20000 ',(+ 1 2))))) ;=> 20000
