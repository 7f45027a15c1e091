;;; The process, paths and time, under Guile's names; the rest is in process.c, files.c and
;;; time.c of vm/builtins/.

(define quit exit)
(define primitive-exit (%renamed 'primitive-exit emergency-exit))
(define program-arguments (%renamed 'program-arguments command-line))
(define getenv (%renamed 'getenv get-environment-variable))
(define (unsetenv name) (setenv name #f))

(define (putenv text)
  (%check 'putenv 1 text string? "a string")
  (let ((sign (string-index text #\=)))
    (if sign (setenv (string-take text sign) (string-drop text (+ sign 1))) (unsetenv text))))

;; The numbers are the same on every Unix.
(define EPERM 1)
(define ENOENT 2)
(define EIO 5)
(define EBADF 9)
(define EACCES 13)
(define EEXIST 17)
(define ENOTDIR 20)
(define EISDIR 21)
(define EINVAL 22)
(define EFBIG 27)
(define ENOSPC 28)
(define ESPIPE 29)
(define EROFS 30)
(define EPIPE 32)

;; The families of addresses that inet-pton takes, as Linux numbers them.
(define AF_INET 2)
(define AF_INET6 10)

;;; Paths.

(define file-name-separator-string "/")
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

;;; Time.

(define internal-time-units-per-second 1000000000)

(define (current-time)
  (car (gettimeofday)))

(define (sleep seconds)
  (%in-range 'sleep 1 seconds 0 (quotient most-positive-fixnum 1000000))
  (usleep (* seconds 1000000)))

(define (tm:sec time) (vector-ref time 0))
(define (tm:min time) (vector-ref time 1))
(define (tm:hour time) (vector-ref time 2))
(define (tm:mday time) (vector-ref time 3))
(define (tm:mon time) (vector-ref time 4))
(define (tm:year time) (vector-ref time 5))
(define (tm:wday time) (vector-ref time 6))
(define (tm:yday time) (vector-ref time 7))
(define (tm:isdst time) (vector-ref time 8))
(define (tm:gmtoff time) (vector-ref time 9))
(define (tm:zone time) (vector-ref time 10))
