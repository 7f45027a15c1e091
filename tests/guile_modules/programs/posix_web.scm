;; Guile's web client asks Guile's web server, which runs in a child.
(use-modules (posix_show) (web server) (web client) (web request) (web response) (web uri)
             (ice-9 receive) (rnrs bytevectors))

(define listener (socket AF_INET SOCK_STREAM 0))
(bind listener AF_INET INADDR_LOOPBACK 0)
(listen listener 8)

(define (handle request body count)
  (let ((path (uri-path (request-uri request))))
    (cond ((string=? path "/quit") (primitive-_exit 0))
          ((string=? path "/fail") (error "the handler failed"))
          (else (values '((content-type . (text/plain (charset . "utf-8"))))
                        (format #f "~a ~a ~a é ~a" count (request-method request) path
                                (and body (bytevector-length body)))
                        (+ count 1))))))

;; Servers often offer a REPL like this, which must not keep them from starting.
(define (offer-repl) ((@ (system repl server) spawn-server)))

(define server (primitive-fork))
(when (= server 0)
  (with-output-to-file "/dev/null" ; Guile shows the backtrace of an error here.
    (lambda () (run-server handle 'http (list #:socket listener) 0))))

(define (at path)
  (build-uri 'http #:host "127.0.0.1" #:port (sockaddr:port (getsockname listener)) #:path path))

(define-syntax-rule (answer call)
  (receive (response body) call
    (list (response-code response) (response-headers response) body)))

(define kept (open-socket-for-uri (at "/")))
(show (answer (http-get (at "/a"))) (answer (http-post (at "/b") #:body (make-bytevector 500000 1)))
      (answer (http-head (at "/c"))) (answer (http-get (at "/fail")))
      (answer (http-get (at "/d") #:port kept #:keep-alive? #t))
      (answer (http-get (at "/e") #:port kept #:decode-body? #f))
      (false-if-exception (http-get (at "/quit"))) (cdr (waitpid server)))
