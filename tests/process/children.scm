;;; system* runs its program on the current ports, and system on the process's own streams.
(use-modules (ice-9 textual-ports))
(chdir (getenv "TMPDIR"))
(define (contents path) (call-with-input-file path get-string-all))

(with-output-to-file "out" (lambda () (display "before ") (system* "echo" "hi") (display "after")))
(write (contents "out"))  ;=> "before hi\nafter"
(newline)

(with-input-from-file "out" (lambda () (system* "head" "-1")))  ;=> before hi

(call-with-output-file "errors"
  (lambda (port)
    (parameterize ((current-error-port port))
      (system* "sh" "-c" "echo oops >&2"))))
(write (contents "errors"))  ;=> "oops\n"
(newline)

;; The streams may change places.
(let ((output (current-output-port)) (errors (current-error-port)))
  (parameterize ((current-output-port errors) (current-error-port output))
    (system* "sh" "-c" "echo one; echo two >&2")))
;! one
;=> two

;; A string port has no descriptor, and stands for /dev/null.
(write (with-output-to-string (lambda () (system* "echo" "nowhere"))))  ;=> ""
(newline)
(with-input-from-string "text" (lambda () (system* "wc" "-c")))  ;=> 0

(with-output-to-file "out" (lambda () (system "echo shell")))  ;=> shell

;; A file that is still open has all that was written to it.
(display "so far\n" (open-output-file "open"))
(system* "cat" "open")  ;=> so far
