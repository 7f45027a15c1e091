;; A transformer's garbage is collected while the expander keeps what it holds.
;modes default off eager
(define (show . items) (write items) (newline))
(define (churn megabytes) (do ((i 0 (+ i 1))) ((= i megabytes)) (make-list 65536 i)))
(define kept (make-vector 2 #f))
(define table (make-hash-table))
(gc)

(define-syntax busy
  (lambda (form)
    (syntax-case form ()
      ((_ name value)
       (let ((early #'(list name value))
             (key (list 'key)))
         (vector-set! kept 0 key)
         (vector-set! kept 1 form)
         (hashq-set! table key 'found)
         (churn 30)
         (let ((found (hashq-ref table key)))
           (churn 30)
           #`(let ((name '#,(datum->syntax form (list found (hashq-ref table key))))) #,early)))))))

(show (let ((before "text")) (list before (busy x 1) (busy y before))))
;=> (("text" ((found found) 1) ((found found) "text")))
(churn 30)
(show (hashq-ref table (vector-ref kept 0)) (syntax->datum (vector-ref kept 1)))
;=> (found (busy y before))

;; A transformer may expand code of its own.
(define-macro (outer)
  (let ((mine (iota 3)))
    `',(list mine (eval '(busy z 2) (interaction-environment)) (begin (churn 30) mine))))
(show (outer)) ;=> (((0 1 2) ((found found) 2) (0 1 2)))
