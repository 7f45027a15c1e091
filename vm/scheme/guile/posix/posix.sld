;;; What Guile's modules for pipes and descriptors take from libguile; see `load-extension`.

(define-library (libguile scm_init_popen)
  (export piped-process)
  (begin
    ;; A port that still stood on the descriptor would later stand on another file.
    (define (close-end descriptor)
      (let ((ports (fdes->ports descriptor)))
        (cond ((pair? ports) (close-port (car ports)))
              (else (close-fdes descriptor)))))

    ;; `from` and `to` are pipes, each a pair of descriptors or #f.
    (define* (piped-process program arguments #:optional from to)
      (let* ((input (and to (car to)))
             (output (and from (cdr from)))
             (child (%popen:piped-process program arguments input output)))
        (for-each close-end (filter identity (list input output)))
        child))))

(define-library (libguile scm_init_poll)
  (export %poll:primitive-poll %poll:POLLIN %poll:POLLPRI %poll:POLLOUT %poll:POLLRDHUP
          %poll:POLLERR %poll:POLLHUP %poll:POLLNVAL (rename %pollfd-size %sizeof-struct-pollfd)))

(define-library (libguile scm_init_fdes_finalizers)
  (export add-fdes-finalizer! remove-fdes-finalizer!)
  (begin
    (define (update! who descriptor finalizer change)
      (%check-count who 1 descriptor)
      (%check-procedure who 2 finalizer)
      (hashv-set! (%fdes-finalizers) descriptor
                  (change finalizer (hashv-ref (%fdes-finalizers) descriptor '())))
      *unspecified*)

    (define (add-fdes-finalizer! descriptor finalizer)
      (update! 'add-fdes-finalizer! descriptor finalizer cons))

    (define (remove-fdes-finalizer! descriptor finalizer)
      (update! 'remove-fdes-finalizer! descriptor finalizer delq1!))))
