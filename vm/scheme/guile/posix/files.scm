;;; Copies and temporary files; the rest is in vm/builtins/guile/posix/files.c.

(define (%call-with-closing port procedure)
  (dynamic-wind noop (lambda () (procedure port)) (lambda () (close-port port))))

;; Stops at the end of the input, and says how many bytes it copied.
(define (%copy-bytes input output most)
  (let ((buffer (make-bytevector (min most 65536))))
    (let copy ((done 0))
      (let* ((wanted (min (- most done) (bytevector-length buffer)))
             (count (if (= wanted 0) (eof-object) (read-bytevector! buffer input 0 wanted))))
        (cond ((eof-object? count) done)
              (else (write-bytevector buffer output 0 count)
                    (copy (+ done count))))))))

(define (copy-file from to)
  (%check-each 'copy-file 1 (list from to) string? "a string")
  (%call-with-closing (%open-for 'copy-file open-binary-input-file from noop '())
    (lambda (input)
      (let ((source (stat input))
            (target (stat to #f)))
        ;; Opening the target empties it.
        (when (and target (eq? (stat:type target) 'regular)
                   (= (stat:dev source) (stat:dev target)) (= (stat:ino source) (stat:ino target)))
          (scm-error 'system-error "copy-file" "~S and ~S are the same file" (list from to)
                     (list EINVAL)))
        (%call-with-closing (open to (logior O_WRONLY O_CREAT O_TRUNC O_CLOEXEC)
                                  (stat:perms source))
          (lambda (output)
            (%copy-bytes input output most-positive-fixnum)
            *unspecified*))))))

;; It goes through ports, so that it waits as they do. With an offset, the input stays where it is.
(define (sendfile to from count . optionals)
  (%check-count 'sendfile 3 count)
  (%let-optionals 'sendfile 4 optionals ((offset #f))
    (when (output-port? to)
      (force-output to))
    (%call-with-closing (dup->port from "rb0")
      (lambda (input)
        (%call-with-closing (dup->port to "wb")
          (lambda (output)
            (if offset
                (let ((position (ftell input)))
                  (dynamic-wind (lambda () (seek input offset SEEK_SET))
                                (lambda () (%copy-bytes input output count))
                                (lambda () (seek input position SEEK_SET))))
                (%copy-bytes input output count))))))))

(define (tmpfile)
  (let ((port (mkstemp "/tmp/fileXXXXXX")))
    (delete-file (port-filename port))
    (set-port-filename! port #f)
    port))

;; The C library's tmpnam would make the linker warn, so a file is made for a moment in its place.
(define (tmpnam)
  (%call-with-closing (mkstemp "/tmp/fileXXXXXX")
    (lambda (port)
      (delete-file (port-filename port))
      (port-filename port))))
