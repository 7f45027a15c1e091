;; Serves a small page from Guile's web server, on a port that it prints.
(use-modules (web server) (web request) (web uri) (sxml simple))

(define (page path)
  `(html (head (title ,path))
         (body (ul ,@(map (lambda (index) `(li (a (@ (href ,path)) ,index))) (iota 10))))))

(define (handle request body)
  (let ((path (uri-path (request-uri request))))
    (if (string=? path "/page")
        (values '((content-type . (text/html))) (lambda (port) (sxml->xml (page path) port)))
        (values '((content-type . (text/plain))) "Hello, world!"))))

(define listener (socket AF_INET SOCK_STREAM 0))
(bind listener AF_INET INADDR_LOOPBACK 0)
(listen listener 128)
(format #t "~a~%" (sockaddr:port (getsockname listener)))
(force-output)
(run-server handle 'http (list #:socket listener))
