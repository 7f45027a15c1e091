(use-modules (web uri) (web request) (web response) (web http) (ice-9 binary-ports)
             (rnrs bytevectors))
(set-port-encoding! (current-output-port) "UTF-8")
(define (show . objects)
  (write objects)
  (newline))

(for-each (lambda (text)
            (let ((uri (string->uri-reference text)))
              (if uri
                  (show (uri-scheme uri) (uri-userinfo uri) (uri-host uri) (uri-port uri)
                        (uri-path uri) (uri-query uri) (uri-fragment uri) (uri->string uri))
                  (show 'invalid text))))
          '("https://me@example.org:8443/a/b%20c?x=1&y=2#top" "http://[2001:db8::1]:80/" "../up?q"
            "mailto:someone@example.org" "file:///tmp/x" "http://bad_host-/"))
(show (build-uri 'http #:host "example.org" #:path "/x"))
(show (uri-encode "thé & café/λ") (uri-encode "é" #:encoding "iso-8859-1"))
(show (uri-decode "th%C3%A9+x") (uri-decode "%E9" #:encoding "iso-8859-1"))
(show (split-and-decode-uri-path "/a/b%2Fc//d/") (encode-and-join-uri-path '("a b" "c/d")))
(show (catch #t (lambda () (build-uri 'http #:port 80)) (lambda (key . details) key)))

(show (inet-pton AF_INET "10.0.0.1") (inet-ntop AF_INET6 (inet-pton AF_INET6 "2001:0db8:0::1"))
      (inet-ntop AF_INET 0) (false-if-exception (inet-pton AF_INET "10.0.0")))

;; Messages, on ports in memory.
(let ((request (read-request (open-bytevector-input-port (string->utf8 "POST /tea?strong HTTP/1.1\r
Host: example.org\r\nAccept: text/html;q=0.8, */*\r\nContent-Length: 3\r
Date: Tue, 15 Nov 1994 08:12:31 GMT\r\n\r\nabc")))))
  (show (request-method request) (uri->string (request-uri request)) (request-accept request)
        (utf8->string (read-request-body request)))
  (show (call-with-output-string (lambda (port) (write-request request port)))))
(let ((response (read-response (open-bytevector-input-port (string->utf8 "HTTP/1.1 200 OK\r
Transfer-Encoding: chunked\r\nContent-Type: text/plain;charset=utf-8\r\n\r
3\r\ntea\r\n2\r\n!!\r\n0\r\n\r\n")))))
  (show (response-code response) (response-content-type response)))
(let* ((wire (call-with-output-bytevector
              (lambda (port)
                (let ((chunked (make-chunked-output-port port #:keep-alive? #t)))
                  (display "first" chunked)
                  (force-output chunked)
                  (display "second" chunked)
                  (close-port chunked)))))
       (port (make-chunked-input-port (open-bytevector-input-port wire))))
  (show (utf8->string wire) (utf8->string (get-bytevector-all port))))
