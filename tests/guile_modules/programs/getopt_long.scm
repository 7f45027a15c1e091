(use-modules (ice-9 getopt-long))

(define (show . values) (write values) (newline))

(define grammar
  `((verbose (single-char #\v))
    (output (single-char #\o) (value #t))
    (level (value optional))
    (jobs (single-char #\j) (value #t) (predicate ,string->number))))

(define (parse . arguments)
  (let ((options (getopt-long (cons "tool" arguments) grammar)))
    (map (lambda (key) (option-ref options key 'absent)) '(verbose output level jobs ()))))

(show (parse) (parse "-vo" "é.txt" "a" "b") (parse "--output=x=y" "--level" "-j4" "--" "-v"))
(show (parse "--level=3" "file" "--jobs" "12"))
(show (getopt-long '("tool" "-v" "run" "--other") grammar #:stop-at-first-non-option #t))
(for-each (lambda (arguments)
            (with-error-to-port (current-output-port)
              (lambda () (catch 'quit (lambda () (apply parse arguments)) show))))
          '(("--bogus") ("-o") ("-j" "many") ("--verbose=1")))
