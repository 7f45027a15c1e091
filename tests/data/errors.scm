;;; A bad argument is an error that names the procedure the user called, and what it expected.
(define-syntax fails
  (syntax-rules ()
    ((_ expression) (guard (error (#t (write error) (newline))) expression))))

(define ring (list 1 2))
(set-cdr! (cdr ring) ring)

(fails (car 5)) ;=> #<error car: "expected a pair as argument 1, got" (5)>
(fails (caddr '(1 2)))
;=> #<error caddr: "expected a pair whose cddr is a pair as argument 1, got" ((1 2))>
(fails (length ring)) ;=> #<error length: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (length '(1 . 2))) ;=> #<error length: "expected a list as argument 1, got" ((1 . 2))>
(fails (append ring '()))
;=> #<error append: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (append! ring '()))
;=> #<error append!: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (reverse ring)) ;=> #<error reverse: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (list-copy ring))
;=> #<error list-copy: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (last-pair ring))
;=> #<error last-pair: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (memq 0 ring)) ;=> #<error memq: "expected a list as argument 2, got" (#0=(1 2 . #0#))>
(fails (assq 0 '(1))) ;=> #<error assq: "expected a list of pairs as argument 2, got" ((1))>
(fails (list->vector ring))
;=> #<error list->vector: "expected a list as argument 1, got" (#0=(1 2 . #0#))>
(fails (list-ref '(1 2) 2)) ;=> #<error list-ref: "index 2 is past the end of" ((1 2))>
(fails (list-tail '(1 2) -1))
;=> #<error list-tail: "expected a non-negative fixnum as argument 2, got" (-1)>
(fails (map car 5)) ;=> #<error map: "expected a list as argument 2, got" (5)>
(fails (map 5 '(1))) ;=> #<error map: "expected a procedure as argument 1, got" (5)>
(fails (map + '(1) '(1) 5)) ;=> #<error map: "expected a list as argument 4, got" (5)>
(fails (for-each - '(1 . 2))) ;=> #<error for-each: "expected a list as argument 2, got" ((1 . 2))>
(fails (assoc 0 '(1))) ;=> #<error assoc: "expected a list of pairs as argument 2, got" ((1))>
(fails (sort ring <))
;=> #<error sort: "expected a list or a vector as argument 1, got" (#0=(1 2 . #0#))>
(fails (iota -1))
;=> #<error iota: "expected a non-negative exact integer as argument 1, got" (-1)>
(fails (vector-map - '(1))) ;=> #<error vector-map: "expected a vector as argument 2, got" ((1))>
(fails (string-for-each list "a" 'b))
;=> #<error string-for-each: "expected a string as argument 3, got" (b)>
(fails (string-map char->integer "a"))
;=> #<error string-map: "expected the procedure to return a character, got" (97)>
(fails (vector-copy! (vector 1) 0 #(1 2)))
;=> #<error vector-copy!: "cannot copy 2 elements to index 0 of a vector of length 1" ()>
(fails (string-append "a" 'b))
;=> #<error string-append: "expected a string as argument 2, got" (b)>
(fails (list->string '(#\a 1)))
;=> #<error list->string: "expected a character at index 1 of argument 1, got" (1)>
(fails (integer->char #xD800))
;=> #<error integer->char: "a surrogate is not a character:" (55296)>
(fails (make-vector -1))
;=> #<error make-vector: "expected a non-negative fixnum as argument 1, got" (-1)>
(fails (read-char (current-output-port)))
;=> #<error read-char: "expected an input port as argument 1, got" (#<output-port standard output>)>
(fails (write-u8 1 (open-input-string "")))
;=> #<error write-u8: "expected an output port as argument 2, got" (#<input-port string>)>
(fails (parameterize ((current-output-port 5)) (newline)))
;=> #<error newline: "expected an output port as the current output port, got" (5)>
(fails (call-with-input-file "no-such-file" read))
;=> #<error call-with-input-file: "cannot open no-such-file: No such file or directory" ()>
(fails (with-output-to-file 5 newline))
;=> #<error with-output-to-file: "expected a string as argument 1, got" (5)>
(fails (get-output-string (current-output-port)))
;=> #<error get-output-string: "expected a string output port as argument 1, got" (#<output-port standard output>)>

;; Each of these is just out of range.
(define-syntax refused
  (syntax-rules ()
    ((_ expression ...) (list (guard (error ((error-object? error) #t)) expression #f) ...))))
(write (refused (vector-ref #(1) 1) (vector-set! (vector 1) -1 0) (string-ref "" 0)
                (bytevector-u8-ref #u8(1) 1) (bytevector 256) (substring "abc" 2 1)
                (vector->list #(1) 2) (string-fill! (string #\a) #\b 0 2)
                (bytevector-copy! (bytevector 1) 2 #u8()) (integer->char #x110000)
                (make-string 1000000000000000)))
(newline) ;=> (#t #t #t #t #t #t #t #t #t #t #t)
