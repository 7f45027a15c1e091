(define (show . values) (write values) (newline))
(define (names stack)
  (map (lambda (index) (frame-procedure-name (stack-ref stack index))) (iota (stack-length stack))))

(define (inner n take) (car (list (take) n take)))
(define (middle n take) (car (list (inner n take) n take)))
(define (outer take) (car (list (start-stack 'job (car (list (middle 1 take)))) take)))
(define (top . cuts) (outer (lambda () (apply make-stack #t cuts))))

;; A stack ends at `start-stack`, and its frames outlast their calls.
(define stack (top))
(gc)
(show (stack? stack) (stack-id stack) (names stack)) ;=> (#t job (make-stack inner middle outer))
(define frame (stack-ref stack 1))
(show (frame-source frame) (frame-procedure-name (frame-previous frame)))
;=> ("stacks.scm:5:35" middle)
(show (names (top 2)) (names (top 1 2)) (names (top inner)) (top 100))
;=> ((middle outer) (inner) (middle outer) #f)
(show (names (make-stack frame 1))) ;=> ((middle outer))

(display-backtrace stack (current-output-port) 1 2)
;=>    2  (middle 1 #<procedure <*>) at stacks.scm:6:36
;=>    1  (inner 1 #<procedure <*>) at stacks.scm:5:35

;; A handler that runs before unwinding sees the place of the throw.
(define text
  (with-output-to-string
    (lambda ()
      (catch 'oops
             (lambda () (outer (lambda () (throw 'oops))))
             noop
             (lambda (key) (backtrace))))))
(show (string-prefix? "\nBacktrace:\n" text) (->bool (string-contains text "(inner 1 "))) ;=> (#t #t)
