(use-modules (ice-9 exceptions) ((srfi srfi-35) #:prefix c:))

(define (show . values) (write values) (newline))
(define-syntax-rule (raised expression)
  (with-exception-handler identity (lambda () expression) #:unwind? #t))
(define (type-names exception)
  (map (lambda (part) (record-type-name (struct-vtable part))) (simple-exceptions exception)))

(define-exception-type &late &error make-late late? (minutes late-minutes))
(define late (make-exception (make-late 5) (make-exception-with-message "late")))
(show late (record? (make-late 1)) (record-type-parent &late) (late-minutes late) (error? late))
(show (type-names (raised (car 1))) (type-names (raised (throw 'mine 1)))
      (non-continuable-error?
       (raised (with-exception-handler identity (lambda () (raise-exception 1))))))
(show (catch 'mine
        (lambda () (raise-exception (make-exception (raised (throw 'mine 1 2)) (make-warning))))
        list))
(show (exception-kind late) (exception-args (make-late 2))
      (quit-exception? (make-exception-from-throw 'quit '(3))))

(c:define-condition-type &door c:&error door? (side door-side))
(define stuck
  (make-exception (c:condition (&door (side 'left))) (c:condition (c:&message (message "stuck")))))
(show (door? stuck) (door-side stuck) (c:condition-ref stuck 'message) (c:error? stuck)
      (c:condition-has-type? stuck c:&serious) (c:extract-condition stuck &door)
      (c:make-condition &door 'side 'right)
      (guard (e ((door? e) (c:condition-message e))) (raise-exception stuck)))

(show (raised (throw 'mine "one")) (raised (scm-error 'misc-error "f" "a ~a" '(1) #f)))
(for-each (lambda (thrown) (print-exception (current-output-port) #f (car thrown) (cdr thrown)))
          `((mine 1 "two") (misc-error "f" "~a ~s" ("a" "b") #f) (%exception 5)
            (%exception ,(make-exception late (make-error) (make-syntax-error '(a) "b")))))
(set-exception-printer! 'mine (lambda (port key arguments usual) (write arguments port)))
(print-exception (current-output-port) #f 'mine '(1 "two"))
