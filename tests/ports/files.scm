;;; File ports.
(define (show value) (write value) (newline))

(define path (string-append (get-environment-variable "TMPDIR") "/a λ.txt"))
(define (save . parts)
  (call-with-port (open-binary-output-file path)
    (lambda (port) (for-each (lambda (part) (write-bytevector part port)) parts))))
(define (problem thunk)
  (guard (e ((file-error? e) (error-object-message e))) (thunk)))

(show (file-exists? path)) ;=> #f
(with-output-to-file path (lambda () (write '(λ "x")) (newline)))
(show (with-input-from-file path read-line)) ;=> "(λ \"x\")"
(call-with-output-file path (lambda (port) (write-char #\λ port)))
(show (read-bytevector 10 (open-binary-input-file path))) ;=> #u8(206 187)

;; A byte order mark is no part of the text, but only at its start.
(save #u8(#xEF #xBB #xBF 97 13 10 #xEF #xBB #xBF))
(show (call-with-input-file path read-line)) ;=> "a"
(show (string-length (read-string 10 (open-input-file path)))) ;=> 4
(show (read-u8 (open-binary-input-file path))) ;=> 239
(save #u8(#xFF #xFE 97 0))
(show (problem (lambda () (call-with-input-file path read-char))))
;=> "cannot read <*>: it is UTF-16 text, not UTF-8"
(save #u8(97 #xFF 98 #xE2 #x82))
(show (map char->integer (string->list (read-string 10 (open-input-file path)))))
;=> (97 65533 98 65533)

;; A character, and then a CRLF, that straddle the end of the buffer.
(save (make-bytevector 65535 97) #u8(206 187 98))
(show (let ((port (open-input-file path))) (read-string 65535 port) (read-char port))) ;=> #\λ
(save (make-bytevector 65535 97) #u8(13 10) (make-bytevector 200000 98))
(show (let* ((port (open-input-file path)) (first (read-line port)))
        (map string-length (list first (read-line port))))) ;=> (65535 200000)

(delete-file path)
(show (problem (lambda () (open-input-file path))))
;=> "cannot open <*>/a λ.txt: No such file or directory"
(show (problem (lambda () (delete-file path)))) ;=> "cannot delete <*>: No such file or directory"
(show (problem (lambda () (open-input-file ".")))) ;=> "cannot open .: Is a directory"
(show (problem (lambda () (open-output-file (string #\a #\null)))))
;=> "a path cannot hold a null character:"

(define full (open-output-file "/dev/full"))
(write 'lost full)
(show (problem (lambda () (close-port full))))
;=> "cannot write to /dev/full: No space left on device"
(close-port full)
(show (guard (e ((not (file-error? e)) (error-object-message e))) (write 'more full)))
;=> "the port is closed:"
