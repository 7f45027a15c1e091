;; Debian's guile-zlib, which joins the foreign function interface to custom ports.
(use-modules (zlib) (ice-9 binary-ports) (ice-9 rdelim) (rnrs bytevectors))
(define (show . objects)
  (write objects)
  (newline))

(define data
  (string->utf8 (string-join (map (lambda (n) (number->string (* n n))) (iota 20000)) "\n")))
(show (crc32 data) (adler32 data) (equal? data (uncompress (compress data))))

(for-each (lambda (format)
            (let ((packed (call-with-output-bytevector
                           (lambda (port)
                             (let ((packer (make-zlib-output-port port #:format format #:close? #f)))
                               (put-bytevector packer data)
                               (close-port packer))))))
              (show format (crc32 packed)
                    (equal? data (call-with-zlib-input-port (open-bytevector-input-port packed)
                                                            get-bytevector-all #:format format)))))
          '(deflate zlib gzip))

(define path (string-append (getenv "TMPDIR") "/squares.gz"))
(call-with-gzip-output-port (open-file path "wb") (lambda (port) (put-bytevector port data)))
(call-with-gzip-input-port (open-file path "rb")
  (lambda (port)
    (do ((line (read-line port) (read-line port))
         (sum 0 (+ sum (string->number line))))
        ((eof-object? line) (show sum (port-line port))))))
(show (catch 'zlib-error
        (lambda ()
          (call-with-zlib-input-port (open-bytevector-input-port data) get-bytevector-all))
        (lambda (key . details) key)))
