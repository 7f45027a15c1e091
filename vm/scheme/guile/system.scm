;;; The process, paths and time, under Guile's names; the rest is in vm/builtins/system/, in
;;; vm/builtins/io/files.c, and in the folders named posix.

(define quit exit)
(define primitive-exit (%renamed 'primitive-exit emergency-exit))
(define program-arguments (%renamed 'program-arguments command-line))
(define getenv (%renamed 'getenv get-environment-variable))
(define (unsetenv name) (setenv name #f))

(define (putenv text)
  (%check 'putenv 1 text string? "a string")
  (let ((sign (string-index text #\=)))
    (if sign (setenv (string-take text sign) (string-drop text (+ sign 1))) (unsetenv text))))

;;; Paths.

(define file-name-separator-string "/")
(define (system-file-name-convention) 'posix)
(define (file-name-separator? char) (char=? char #\/))
(define (absolute-file-name? path) (string-prefix? "/" path))

(define (in-vicinity directory name)
  (if (or (string-null? directory) (string-suffix? "/" directory))
      (string-append directory name)
      (string-append directory "/" name)))

(define basename
  (case-lambda
    ((path)
     (%check 'basename 1 path string? "a string")
     (let* ((trimmed (string-trim-right path #\/))
            (slash (string-index-right trimmed #\/)))
       (cond (slash (string-copy trimmed (+ slash 1)))
             ((and (string-null? trimmed) (absolute-file-name? path)) "/")
             (else trimmed))))
    ((path suffix)
     (%check 'basename 2 suffix string? "a string")
     (let ((name (basename path)))
       (if (and (string-suffix? suffix name) (not (string=? suffix name)))
           (string-drop-right name (string-length suffix))
           name)))))

(define (dirname path)
  (%check 'dirname 1 path string? "a string")
  (let* ((slash (string-index-right (string-trim-right path #\/) #\/))
         (directory (string-trim-right (string-take path (or slash 0)) #\/)))
    (cond ((not (string-null? directory)) directory)
          ((absolute-file-name? path) "/")
          (else "."))))

(define parse-path
  (lambda* (path #:optional (tail '()))
    (%check 'parse-path 1 path (lambda (path) (or (not path) (string? path))) "a string or #f")
    (if (and path (not (string-null? path))) (append (string-split path #\:) tail) tail)))

;; A name with a dot is tried as it is. With `require-extension?`, it must end in one of them.
(define search-path
  (lambda* (directories name #:optional (extensions '()) require-extension?)
    (define (existing file)
      (and (file-exists? file) (not (file-is-directory? file)) file))
    (%check 'search-path 1 directories list? "a list")
    (%check 'search-path 2 name string? "a string")
    (let* ((is-complete?
            (or (null? extensions)
                (if require-extension?
                    (or-map (lambda (ending) (string-suffix? ending name)) extensions)
                    (string-index (basename name) #\.))))
           (names (if is-complete?
                      (list name)
                      (map (lambda (ending) (string-append name ending)) extensions))))
      (or-map (lambda (directory)
                (or-map (lambda (name) (existing (in-vicinity directory name))) names))
              (if (absolute-file-name? name) '("") directories)))))

;;; Time.

(define internal-time-units-per-second 1000000000)

(define (current-time)
  (car (gettimeofday)))

(define (sleep seconds)
  (%in-range 'sleep 1 seconds 0 (quotient most-positive-fixnum 1000000))
  (quotient (usleep (* seconds 1000000)) 1000000))

(define (%in-time-zone who convert argument optionals)
  (%let-optionals who 2 optionals ((zone #f))
    (if zone
        (let ((usual (getenv "TZ")))
          (%check who 2 zone string? "a string")
          (dynamic-wind (lambda () (setenv "TZ" zone))
                        (lambda () (convert argument))
                        (lambda () (setenv "TZ" usual))))
        (convert argument))))

(define (localtime seconds . zone) (%in-time-zone 'localtime %time:localtime seconds zone))
(define (mktime time . zone) (%in-time-zone 'mktime %time:mktime time zone))

(define (strftime format time) (%time:strftime format time (%program-locale)))
(define (strptime format text) (%time:strptime format text (%program-locale)))

;;; Whether a person is at hand. Only the REPLs that a program makes for itself are on this list.

(define *repl-stack* (make-fluid '()))
(define (batch-mode?) (null? (fluid-ref *repl-stack*)))
(define (ensure-batch-mode!) (fluid-set! *repl-stack* '()))
