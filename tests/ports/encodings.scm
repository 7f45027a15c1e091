;; `write` escapes what the port's encoding lacks, so that `read` can take it back.
(define datum (list "éλ😀" #\λ #\é))
(define (through encoding)
  (let ((out (open-output-bytevector)))
    (set-port-encoding! out encoding)
    (write datum out)
    (let ((in (open-input-bytevector (get-output-bytevector out))))
      (set-port-encoding! in encoding)
      (equal? datum (read in)))))
(write (map through '("ISO-8859-1" "ISO-8859-7" "ASCII" "UTF-16")))
(newline) ;=> (#t #t #t #t)

;; Input that ends inside a character.
(let ((in (open-input-bytevector (bytevector 0 97 0))))
  (set-port-encoding! in "UTF-16BE")
  (write (map char->integer (string->list (read-string 9 in))))
  (newline)) ;=> (97 65533)
