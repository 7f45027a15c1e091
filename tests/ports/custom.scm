;; Built-ins hand over to a custom port's procedures from every tier, in and out of tail position.
(import (ice-9 binary-ports) (ice-9 textual-ports))
(define (show object) (write object) (newline))

(define (trickle text)
  (let ((source (open-input-string text)))
    (make-custom-binary-input-port
     "trickle"
     (lambda (bytes start count)
       (let ((taken (get-bytevector-n! source bytes start (min count 3))))
         (if (eof-object? taken) 0 taken)))
     #f #f #f)))

(define (into target)
  (make-custom-binary-output-port
   "into" (lambda (bytes start count) (put-bytevector target bytes start 1) 1) #f #f #f))

(define (next port) (read-char port))
(define (copy in out)
  (do ((char (next in) (read-char in))) ((eof-object? char) (close-port out))
    (write-char char out)))

(define text (apply string-append (make-list 60 "aλ\n😀 ")))
(let ((target (open-output-string)))
  (copy (trickle text) (into target))
  (show (string=? text (get-output-string target)))) ;=> #t

;; A datum that is read again after each refill keeps its place for errors.
(show (guard (error ((read-error? error) (error-object-message error)))
        (read (trickle "(a b\n  c #<)"))))
;=> "trickle:2:5: <*>

;; An error in the port's procedure loses nothing that was already fetched.
(let* ((parts (list "(1 " #f "2)"))
       (port (make-custom-binary-input-port
              "failing"
              (lambda (bytes start count)
                (let ((part (car parts)))
                  (set! parts (cdr parts))
                  (bytevector-copy! bytes start (string->utf8 (or part (raise 'not-yet))))
                  (string-length part)))
              #f #f #f)))
  (show (guard (reason (#t reason)) (read port))) ;=> not-yet
  (show (read port))) ;=> (1 2)

;; Native code's shortcut for ASCII stays away from other encodings.
(let ((wide (open-output-bytevector)))
  (set-port-encoding! wide "UTF-16")
  (copy (open-input-string text) wide)
  (let ((in (open-input-bytevector (get-output-bytevector wide)))
        (out (open-output-string)))
    (set-port-encoding! in "UTF-16")
    (copy in out)
    (show (list (string=? text (get-output-string out)) (port-line wide))))) ;=> (#t 60)

;; Ports whose procedures take and give strings.
(let* ((source (open-input-string "(λ 1) rest"))
       (written '())
       (port (make-custom-textual-input/output-port
              "text"
              (lambda (text start count)
                (let ((taken (get-string-n! source text start count)))
                  (if (eof-object? taken) 0 taken)))
              (lambda (text start count)
                (set! written (cons (string-ref text start) written))
                1)
              #f #f #f)))
  (write (read port) port)
  (show (list (list->string (reverse written)) (get-line port)))) ;=> ("(λ 1)" " rest")

(import (prefix (ice-9 soft-ports) keyword:))
(let* ((parts (list "one t" "wo" ""))
       (port (keyword:make-soft-port
              #:read-string (lambda () (let ((part (car parts))) (set! parts (cdr parts)) part)))))
  (show (get-string-all port))) ;=> "one two"

;; A datum is not read again from its start once an extension of the reader has taken part of it.
(read-hash-extend #\~ (lambda (char port) (list 'tilde (read port))))
(show (read (trickle "(one #~(two three) four #~five six)")))
;=> (one (tilde (two three)) four (tilde five) six)
