;;; Ports on file descriptors; the rest is in vm/builtins/guile/posix/descriptors.c.

(define (%unless-errno errno thunk)
  (catch 'system-error
    thunk
    (lambda thrown (and (not (eqv? (system-error-errno thrown) errno)) (apply throw thrown)))))

(define (close port-or-descriptor)
  (cond ((port? port-or-descriptor) (close-port port-or-descriptor))
        ((exact-integer? port-or-descriptor)
         (%evict-ports port-or-descriptor)
         (%unless-errno EBADF (lambda () (close-fdes port-or-descriptor) #t)))
        (else (%wrong-type 'close 1 port-or-descriptor "a port or a file descriptor"))))

(define (mkstemp! template . mode)
  (let ((port (apply mkstemp template mode)))
    (string-copy! template 0 (port-filename port))
    port))

;;; A port whose revealed count is above zero leaves its descriptor open when it is collected.

(define (port-revealed port)
  (or (%port-property port '%revealed) (if (%standard-port? port) 1 0)))

(define (set-port-revealed! port count)
  (%check-count 'set-port-revealed! 2 count)
  (%reveal-port port (> count 0))
  (%set-port-property! port '%revealed count))

(define (adjust-port-revealed! port change)
  (set-port-revealed! port (+ (port-revealed port) change)))

(define (release-port-handle port)
  (set-port-revealed! port (max 0 (- (port-revealed port) 1))))

(define (port->fdes port)
  (adjust-port-revealed! port 1)
  (fileno port))

(define (%revealed-port descriptor mode)
  (let ((port (fdopen descriptor mode)))
    (set-port-revealed! port 1)
    port))

;;; Finding a descriptor's ports.

(define (fdes->ports descriptor)
  (%check 'fdes->ports 1 descriptor exact-integer? "a file descriptor")
  (%file-ports descriptor))

(define (port-for-each procedure)
  (%check-procedure 'port-for-each 1 procedure)
  (for-each procedure (%file-ports)))

(define (%port-of-descriptor descriptor fits? mode)
  (let ((ports (filter fits? (fdes->ports descriptor))))
    (cond ((null? ports) (%revealed-port descriptor mode))
          (else (adjust-port-revealed! (car ports) 1)
                (car ports)))))

(define (fdes->inport descriptor) (%port-of-descriptor descriptor input-port? "r"))
(define (fdes->outport descriptor) (%port-of-descriptor descriptor output-port? "w"))

;; Gives each port on a descriptor a copy of it, so that the number can be put to another use.
(define (%evict-ports descriptor)
  (for-each (lambda (port)
              (%set-port-descriptor! port (dup->fdes descriptor))
              (set-port-revealed! port 0))
            (%file-ports descriptor)))

;;; Copies of descriptors.

(define dup->fdes
  (case-lambda
    ((original) (%descriptors:dup->fdes original))
    ((original descriptor)
     (%check 'dup->fdes 2 descriptor exact-integer? "a file descriptor")
     (unless (eqv? descriptor (if (port? original) (fileno original) original))
       (%evict-ports descriptor))
     (%descriptors:dup->fdes original descriptor))))

(define (primitive-move->fdes port descriptor)
  (let ((old (fileno port)))
    (and (not (eqv? old descriptor))
         (begin (%set-port-descriptor! port (dup->fdes port descriptor))
                (close-fdes old)
                #t))))

(define (move->fdes original descriptor)
  (cond ((port? original)
         (primitive-move->fdes original descriptor)
         (set-port-revealed! original 1)
         original)
        ((eqv? original descriptor) descriptor)
        (else (dup->fdes original descriptor)
              (close original)
              descriptor)))

(define (dup->port original mode . descriptor)
  ((if (null? descriptor) fdopen %revealed-port) (apply dup->fdes original descriptor) mode))

(define (dup->inport original . descriptor) (apply dup->port original "r" descriptor))
(define (dup->outport original . descriptor) (apply dup->port original "w" descriptor))
(define (duplicate-port port mode) (dup->port port mode))

(define (dup original . descriptor)
  (if (port? original)
      (apply dup->port original (port-mode original) descriptor)
      (apply dup->fdes original descriptor)))

(define (dup2 old new)
  (%descriptors:dup->fdes old new)
  *unspecified*)

(define (redirect-port old new)
  (for-each force-output (filter output-port? (list old new)))
  (dup2 (fileno old) (fileno new)))

;; The VM calls this in the place of `(close file)`; see finalizers.h.
(define (%finalize-descriptor descriptor close file)
  (let ((finalizers (hashv-ref (%fdes-finalizers) descriptor)))
    (hashv-remove! (%fdes-finalizers) descriptor)
    (for-each (lambda (finalize) (finalize descriptor)) finalizers)
    (close file)))
