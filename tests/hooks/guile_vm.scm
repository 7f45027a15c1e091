(use-modules (system vm vm) (system vm frame) (system vm trace) (system vm coverage))
(load "files/subjects.scm")

(write (list (vm-trace-level) (set-vm-trace-level! 0) (call-with-vm list 1 2) (vm-engine)))
(newline)  ;=> (0 0 (1 2) debug)
(message-of (lambda () (set-vm-engine! 'turbo)))  ;=> <*>expected regular or debug<*>
(message-of (lambda () (call-with-stack-overflow-handler 0 id id)))  ;=> <*>expected 1 to<*>
(message-of (lambda () (vm-add-apply-hook! 1)))  ;=> <*>expected a procedure<*>

;; Hooks fire only above level 0, and until they are removed.
(define handlers (map say '(push apply return pop abort)))
(for-each (lambda (add! handler) (add! handler))
          (list vm-add-push-frame-hook! vm-add-apply-hook! vm-add-return-hook!
                vm-add-pop-frame-hook! vm-add-abort-hook!)
          handlers)
(spin 1)
(tracing (spin 0))  ;=> (push spin)(apply spin)(apply id)(return id)(pop id)
(tracing (call/cc leave))  ;=> (push leave)(apply leave)(abort leave)(pop leave)
(for-each (lambda (remove! handler) (remove! handler))
          (list vm-remove-push-frame-hook! vm-remove-apply-hook! vm-remove-return-hook!
                vm-remove-pop-frame-hook! vm-remove-abort-hook!)
          handlers)
(tracing (display (spin 0)))  ;=> 0

;; Frames.
(define (show-variables frame)
  (when (eq? (frame-procedure-name frame) 'id)
    (let ((x (frame-lookup-binding frame 'x)))
      (write (list (frame-call-representation frame) (frame-environment frame)
                   (binding-name x) (binding-index x) (binding-slot x) (binding-ref x)
                   (frame-object-name frame 6) (frame-lookup-binding frame 'y)
                   (map binding-name (frame-bindings (frame-previous frame))))))))
(vm-add-apply-hook! show-variables)
(tracing (scaled 3))  ;=> ((id 6) ((x . 6)) x 0 0 6 x #f (x y))
(vm-remove-apply-hook! show-variables)

(define kept #f)
(define (keep frame)
  (when (and (not kept) (frame-lookup-binding frame 'y))
    (set! kept (cons frame (frame-lookup-binding frame 'y)))
    (write (frame-environment frame))))
(vm-add-next-hook! keep)
(tracing (scaled 4))  ;=> ((x . 4) (y . 8))
(vm-remove-next-hook! keep)
(message-of (lambda () (frame-bindings (car kept))))  ;=> this frame is gone<*>
(message-of (lambda () (binding-ref (cdr kept))))  ;=> this frame is gone<*>
(message-of (lambda () (binding-set! (cdr kept) 1)))  ;=> a handler cannot assign<*>

;; Traces.
(with-trap (trace-calls-to-procedure fact #:prefix "> ") (fact 1) (id 1) (display "end"))
;=> > (fact 1)
;=> > |  (fact 0)
;=> > |  1
;=> > 1
;=> end
(with-trap (trace-calls-in-procedure scaled) (id 1) (display (scaled 1)))
;=> trace: (scaled 1)
;=> trace: |  (id 2)
;=> trace: |  2
;=> trace: (2)
;=> (2)
(with-trap (trace-instructions-in-procedure id) (fact 1) (display (id 1)))
;=> trace: <*>return<*>subjects.scm:1:16
;=> 1
(call-with-trace (lambda () (id 1)) #:width 40 #:calls? #t)
;=> trace: (id 1)
;=> trace: 1

;; Coverage, nested and with an escape.
(define inner #f)
(define-values (data . results)
  (with-code-coverage
   (lambda ()
     (fact 0)
     (call/cc (lambda (k) (with-code-coverage (lambda () (leave k)))))
     (set! inner (call-with-values (lambda () (with-code-coverage (lambda () (fact 2)))) list))
     (values 1 2))))
(write (list (coverage-data? data) (coverage-data? 1) results (instrumented-source-files data)))
(newline)  ;=> (#t #f (1 2) ("files/subjects.scm" "guile_vm.scm"))
(write (map (lambda (procedure) (procedure-execution-count data procedure))
            (list fact leave spin car)))
(write (procedure-execution-count (car inner) fact))
(newline)  ;=> (4 1 0 #f)3
(write (list-head (line-execution-counts data "subjects.scm") 5))
(write (line-execution-counts data "other.scm"))
(newline)  ;=> ((0 . 0) (1 . 4) (2 . 4) (3 . 2) (4 . 2))#f
(write (cadr (call-with-values (lambda () (instrumented/executed-lines data "subjects.scm")) list)))
(newline)  ;=> 5
(define tracefile (call-with-output-string (lambda (port) (coverage-data->lcov data port))))
(write (and (string-contains tracefile "FNDA:4,fact\n") #t))
(newline)  ;=> #t

;; The VM may end while it counts.
(with-code-coverage (lambda () (force-output) (emergency-exit 0)))
