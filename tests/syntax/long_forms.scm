;; A flat form may be far longer than code may be deep.
;modes default off eager
(use-modules (ice-9 match))

(define (try form)
  (write (eval form (interaction-environment)))
  (newline))
(define count 4100)
(define (each make) (map make (iota count)))
(define (name i) (string->symbol (string-append "v" (number->string i))))
(define (dispatch body) `(map (lambda (x) ,body) '(0 4099 4100)))

(try (dispatch `(case x ,@(each (lambda (i) `((,i) ,(- i)))) (else 'none)))) ;=> (0 -4099 none)
(try (dispatch `(cond ,@(each (lambda (i) `((= x ,i) ,(- i)))) (else 'none)))) ;=> (0 -4099 none)
(try (dispatch `(cond ,@(each (lambda (i) `((and (= x ,i) x) => -))) (else #f)))) ;=> (0 -4099 #f)
(try (dispatch `(cond ,@(each (lambda (i) `((and (= x ,i) x)))) (else #f)))) ;=> (0 4099 #f)
(try (dispatch `(list (and ,@(each (lambda (i) `(> x ,i))) x)))) ;=> ((#f) (#f) (4100))
(try (dispatch `(or ,@(each (lambda (i) `(= x ,i)))))) ;=> (#t #t #f)
(try (dispatch `(match (list x) ,@(each (lambda (i) `((,i) ,(- i)))) ((y) (list y)))))
;=> (0 -4099 (4100))
(try (dispatch `(guard (e ,@(each (lambda (i) `((= e ,i) ,(- i)))) (else 'none)) (raise x))))
;=> (0 -4099 none)
(try (dispatch `(syntax-case x () ,@(each (lambda (i) `(,i ,(- i)))) (_ 'none))))
;=> (0 -4099 none)

(try (dispatch `(let* ,(each (lambda (i) '(x (+ x 1)))) x))) ;=> (4100 8199 8200)
(try (dispatch `(let*-values ,(each (lambda (i) '((x) (+ x 1)))) x))) ;=> (4100 8199 8200)
(try `(let-values ,(each (lambda (i) `((,(name i)) ,i))) (+ v1 v4099))) ;=> 4100
(try `(let () ,@(each (lambda (i) `(define ,(name i) ,i))) ,@(each name))) ;=> 4099
(try `((lambda* (#:optional ,@(each (lambda (i) (list (name i) i)))) (+ v0 v4099)) 1)) ;=> 4100
(try `(match (iota ,count) (,(each name) (list v0 v40 v4099)))) ;=> (0 40 4099)

;; The last clause of a long `cond` still makes a loop.
(try `(let loop ((i 0)) (cond ,@(each (lambda (i) '(#f 0))) ((< i 10) (loop (+ i 1))) (else i))))
;=> 10

;; A quasiquoted list may have more items than a procedure has registers.
(try `(let ((x 1)) (apply + ,(list 'quasiquote (make-list 70000 ',(+ x 1)))))) ;=> 140000
