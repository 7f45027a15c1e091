;;; Ports on a program's procedures. vm/io/custom_port.h says how built-ins come to the driver here.

;; The procedures are as R6RS has them for a binary port, and any may be #f. `ready?` says whether
;; `read!` would not wait.
(define (%custom-port name textual? read! write! get-position set-position! close ready?)
  (define (checked count least most)
    (if (and (exact-integer? count) (<= least count most))
        count
        (scm-error 'out-of-range #f "expected the port ~S to give a count from ~A to ~A, got ~S"
                   (list name least most count) (list count))))

  (define (send-output all?)
    (let ((bytes (and write! (%take-output port all?))))
      (when bytes
        (when (and read! get-position set-position! (> (%unread-count port #f) 0))
          (set-position! (- (get-position) (%unread-count port #t))))
        (let send ((start 0))
          (let ((left (- (bytevector-length bytes) start)))
            (when (> left 0)
              (send (+ start (checked (write! bytes start left) 0 left)))))))))

  (define (fetch-input missing)
    (let* ((least (if (eq? (%port-buffering port) 'none) 1 1024))
           (size (max least (min missing 65536)))
           (bytes (make-bytevector size))
           (count (checked (read! bytes 0 size) 0 size)))
      (%feed-port port bytes count)
      (when (< 0 count missing)
        (fetch-input (- missing count)))))

  (define (position)
    (unless get-position
      (%wrong-type 'seek 1 port "a port that has a position"))
    (- (get-position) (if read! (%unread-count port #f) 0)))

  (define (move-to target)
    (unless set-position!
      (%wrong-type 'seek 1 port "a port whose position can be set"))
    (when read!
      (%unread-count port #t))
    (set-position! target)
    target)

  (define (seek offset whence)
    (send-output #t)
    (cond ((= whence SEEK_SET) (move-to offset))
          ((= whence SEEK_END) (%wrong-type 'seek 1 port "a port whose end is known"))
          ((= offset 0) (position))
          (else (move-to (+ (position) offset)))))

  (define (go-on built-in arguments)
    (%drive-port port)
    (apply built-in arguments))

  (define (drive request built-in arguments)
    (case request
      ((write) (%values-then (go-on built-in arguments) (send-output #f)))
      ((close)
       (send-output #t)
       (%values-then (go-on built-in arguments) (when close (close))))
      ((seek) (apply seek (cdr arguments)))
      ((ready?) (or (not ready?) (ready?)))
      (else
       (send-output #t)
       (fetch-input request)
       (apply built-in arguments))))

  (define port (%make-custom-port name read! write! textual? drive))
  port)

(define (%optional-procedure? object)
  (or (not object) (procedure? object)))

;; `transfers` has `read!` or `write!` or both, as they were given to `who`.
(define (%custom-binary-port who name transfers read! write! get-position set-position! close)
  (%check who 1 name string? "a string")
  (%check-each who 2 transfers procedure? "a procedure")
  (%check-each who (+ 2 (length transfers)) (list get-position set-position! close)
               %optional-procedure? "a procedure or #f")
  (%custom-port name #f read! write! get-position set-position! close #f))

(define (%mode-reads? mode)
  (string-any (lambda (char) (memv char '(#\r #\+))) mode))

(define (%mode-writes? mode)
  (string-any (lambda (char) (memv char '(#\w #\a #\+))) mode))

(define (%check-mode who position mode)
  (unless (and (string? mode) (or (%mode-reads? mode) (%mode-writes? mode)))
    (%wrong-type who position mode "a mode such as \"r\", \"w\" or \"rw\"")))

(define (%make-void-port mode)
  (%check-mode '%make-void-port 1 mode)
  (%custom-port "void" #t
                (and (%mode-reads? mode) (lambda (bytes start count) 0))
                (and (%mode-writes? mode) (lambda (bytes start count) count))
                #f #f #f #f))

;;; Soft ports, whose procedures take and give text.

;; A `read!` that gives the bytes of one character at a time, so that it never reads ahead.
(define (%soft-reader next-char)
  (define pending (open-input-bytevector (bytevector)))
  (lambda (bytes start count)
    (when (eof-object? (peek-u8 pending))
      (let ((char (and next-char (next-char))))
        (when (and char (not (eof-object? char)))
          (%check 'make-soft-port 0 char char? "a character from the port's procedure")
          (set! pending (open-input-bytevector (string->utf8 (string char)))))))
    (let ((taken (read-bytevector! bytes pending start (+ start count))))
      (if (eof-object? taken) 0 taken))))

(define (%soft-writer put-char put-string flush)
  (lambda (bytes start count)
    (let ((text (utf8->string bytes start (+ start count))))
      (if put-string (put-string text) (string-for-each put-char text))
      (when flush
        (flush))
      count)))

(define (make-soft-port procedures mode)
  (unless (and (vector? procedures)
               (<= 5 (vector-length procedures) 6)
               (and-map %optional-procedure? (vector->list procedures)))
    (%wrong-type 'make-soft-port 1 procedures "a vector of 5 or 6 procedures, or #f for each"))
  (%check-mode 'make-soft-port 2 mode)
  (%let-optionals 'make-soft-port 1 (vector->list procedures)
      ((put-char #f) (put-string #f) (flush #f) (next-char #f) (close #f) (waiting #f))
    (let ((port (%custom-port "soft" #t
                              (and (%mode-reads? mode) (%soft-reader next-char))
                              (and (%mode-writes? mode) (%soft-writer put-char put-string flush))
                              #f #f close
                              (and waiting (lambda () (> (waiting) 0))))))
      (setvbuf port 'none)
      port)))
