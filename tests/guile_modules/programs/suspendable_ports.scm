;; Two coroutines talk through a pipe that holds less than they send.
(use-modules (ice-9 suspendable-ports) (ice-9 ports internal) (ice-9 rdelim) (ice-9 textual-ports))

(define (show . values) (write values) (newline))
(define ends (pipe))
(for-each (lambda (port) (fcntl port F_SETFL O_NONBLOCK)) (list (car ends) (cdr ends)))
(install-suspendable-ports!)

(define waits '())
(define (waiter kind)
  (lambda (port)
    (unless (memq kind waits)
      (set! waits (cons kind waits)))
    (abort-to-prompt 'task)))

(define (run tasks)
  (unless (null? tasks)
    (run (append (cdr tasks)
                 (call-with-prompt 'task (lambda () ((car tasks)) '()) list)))))

(define (receive)
  (do ((line (read-line (car ends)) (read-line (car ends)))
       (lengths '() (cons (string-length line) lengths)))
      ((eof-object? line) (show lengths))))

(define (send)
  (for-each (lambda (length) (put-string (cdr ends) (string-append (make-string length #\x) "\n")))
            '(3 200000 0 70000))
  (close-port (cdr ends)))

(show (port-poll (car ends) "r" 0) (port-poll (cdr ends) "w" 0) (port-random-access? (car ends))
      (= (port-read-wait-fd (car ends)) (fileno (car ends))))
(parameterize ((current-read-waiter (waiter 'read)) (current-write-waiter (waiter 'write)))
  (run (list receive send)))
(show waits)
(uninstall-suspendable-ports!)
