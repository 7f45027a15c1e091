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
    (let ((least (if (eq? (%port-buffering port) 'none)
                     1
                     (or (%port-property port '%buffer-size) 1024))))
      (let fetch ((missing missing))
        (let* ((size (max least (min missing 65536) 1))
               (bytes (make-bytevector size))
               (count (checked (read! bytes 0 size) 0 size)))
          (when (or (%feed-port port bytes count) (< 0 count missing))
            (fetch (- missing count)))))))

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

;; `transfers` has `read!` or `write!` or both, as they were given to `who`; `others` came after.
(define (%check-custom-port who name transfers others)
  (%check who 1 name string? "a string")
  (%check-each who 2 transfers procedure? "a procedure")
  (%check-each who (+ 2 (length transfers)) others %optional-procedure? "a procedure or #f"))

(define (%custom-binary-port who name transfers read! write! get-position set-position! close)
  (%check-custom-port who name transfers (list get-position set-position! close))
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

;; `next-text` gives some more of the input, or "" at its end. `put-text` takes some output. Either
;; may be #f. The port is unbuffered, so it asks for no text before that is needed.
(define (%soft-port name next-text put-text get-position set-position! close ready?)
  (define pending (open-input-string ""))

  (define (read! bytes start count)
    (when (eof-object? (peek-u8 pending))
      (set! pending (open-input-string (next-text))))
    (let ((taken (read-bytevector! bytes pending start (+ start count))))
      (if (eof-object? taken) 0 taken)))

  (define (write! bytes start count)
    (put-text (utf8->string bytes start (+ start count)))
    count)

  (let ((port (%custom-port name #t (and next-text read!) (and put-text write!)
                            get-position set-position! close
                            (and ready? (lambda () (or (char? (peek-char pending)) (ready?)))))))
    (setvbuf port 'none)
    port))

;; As %custom-binary-port, but the procedures fill and take strings.
(define (%custom-textual-port who name transfers read! write! get-position set-position! close)
  (define (next-text)
    (let ((text (make-string 1)))
      (string-take text (read! text 0 1))))
  (define (put-text text)
    (do ((start 0 (+ start (write! text start (- (string-length text) start)))))
        ((>= start (string-length text)))))
  (%check-custom-port who name transfers (list get-position set-position! close))
  (%soft-port name (and read! next-text) (and write! put-text) get-position set-position! close #f))

(define (make-soft-port procedures mode)
  (unless (and (vector? procedures)
               (<= 5 (vector-length procedures) 6)
               (and-map %optional-procedure? (vector->list procedures)))
    (%wrong-type 'make-soft-port 1 procedures "a vector of 5 or 6 procedures, or #f for each"))
  (%check-mode 'make-soft-port 2 mode)
  (%let-optionals 'make-soft-port 1 (vector->list procedures)
      ((put-char #f) (put-string #f) (flush #f) (next-char #f) (close #f) (waiting #f))
    (define (next-text)
      (let ((char (and next-char (next-char))))
        (if (or (not char) (eof-object? char)) "" (string char))))
    (define (put-text text)
      (if put-string (put-string text) (string-for-each put-char text))
      (when flush
        (flush)))
    (%soft-port "soft" (and (%mode-reads? mode) next-text) (and (%mode-writes? mode) put-text)
                #f #f close (and waiting (lambda () (> (waiting) 0))))))
