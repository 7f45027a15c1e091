;; No thread finds a module half loaded by another, and each has its own current module.
;modes default off notes
(use-modules (ice-9 threads))
(add-to-load-path "files")

(define (answer) (module-ref (resolve-interface '(slow)) 'answer))
(write (map join-thread (map (lambda (i) (call-with-new-thread answer)) (iota 3))))  ;=> (42 42 42)
(newline)

(define here (current-module))
(join-thread (begin-thread (set-current-module (resolve-module '(slow)))))
(write (eq? here (current-module)))  ;=> #t
(newline)
