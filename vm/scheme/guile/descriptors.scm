;;; Ports on file descriptors; the rest is in vm/builtins/guile/descriptors.c.

;; The numbers are those of Linux.
(define O_RDONLY 0)
(define O_WRONLY 1)
(define O_RDWR 2)
(define O_CREAT #o100)
(define O_EXCL #o200)
(define O_TRUNC #o1000)
(define O_APPEND #o2000)

(define (close port-or-descriptor)
  (cond ((port? port-or-descriptor) (close-port port-or-descriptor))
        ((exact-integer? port-or-descriptor) (close-fdes port-or-descriptor) #t)
        (else (%wrong-type 'close 1 port-or-descriptor "a port or a file descriptor"))))

(define (mkstemp! template . mode)
  (let ((port (apply mkstemp template mode)))
    (string-copy! template 0 (port-filename port))
    port))

;;; A port whose revealed count is above zero leaves its descriptor open when it is collected.

(define (port-revealed port)
  (or (%port-property port '%revealed) 0))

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

(define (open-fdes path flags . permissions)
  (port->fdes (apply open path flags permissions)))

(define (%revealed-port descriptor mode)
  (let ((port (fdopen descriptor mode)))
    (set-port-revealed! port 1)
    port))

(define (fdes->inport descriptor) (%revealed-port descriptor "r"))
(define (fdes->outport descriptor) (%revealed-port descriptor "w"))

;;; Copies of descriptors.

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
  (dup->fdes old new)
  *unspecified*)

(define (redirect-port old new)
  (for-each force-output (filter output-port? (list old new)))
  (dup2 (fileno old) (fileno new)))
