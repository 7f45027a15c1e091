;;; Guile's stacks: copies of the frames that `,backtrace` would show.

(define %stack (%make-record-type 'stack '(id frames)))
(define %new-stack (%record-constructor %stack 'make-stack '(id frames)))
(define stack? (%record-predicate %stack 'stack?))
(define %stack-id (%record-accessor %stack 'stack-id 'id))
(define %stack-frames (%record-accessor %stack 'stack-ref 'frames))

;; Of the innermost `start-stack`, if there is one: its tag, and its continuation.
(define %stacks (make-fluid #f))
(define (%stack-start) (or (fluid-ref %stacks) '(#f . #f)))

(define-syntax start-stack
  (syntax-rules ()
    ((_ tag expression) (%start-stack tag (lambda () expression)))))

(define (%start-stack tag thunk)
  (call-with-current-continuation
   (lambda (base)
     (with-fluids ((%stacks (cons tag base)))
       (thunk)))))

;; A cut is a count, or a procedure whose frame goes with all those before it. What has no frame,
;; such as a procedure that is written in C, cuts nothing.
(define (%cut-frames frames cut)
  (cond ((exact-integer? cut)
         (list-tail frames (max 0 (min cut (length frames)))))
        ((and (procedure? cut) (procedure-name cut))
         => (lambda (name)
              (let ((rest (member name frames
                                  (lambda (name frame) (eq? name (frame-procedure-name frame))))))
                (if rest (cdr rest) frames))))
        (else frames)))

;; The continuation of the innermost prompt that has this tag, or #f.
(define (%prompt-base tag)
  (or-map (lambda (winder)
            (and (%prompt? winder) (eq? (%prompt-tag winder) tag) (%prompt-continuation winder)))
          (%winders)))

(define (make-stack origin . cuts)
  (let* ((base (or (and (>= (length cuts) 2) (%prompt-base (cadr cuts))) (cdr (%stack-start))))
         (frames (cond ((eq? origin #t)
                        (%copy-frames (call-with-current-continuation identity) base))
                       ((frame? origin)
                        (let older ((frame origin))
                          (if frame (cons frame (older (frame-previous frame))) '())))
                       (else
                        (%copy-frames origin #f))))
         ;; The cuts are from the newest end and from the oldest in turn.
         (left (fold (lambda (cut frames) (reverse (%cut-frames frames cut))) frames cuts)))
    (and (pair? left)
         (%new-stack (car (%stack-start))
                     (list->vector (if (even? (length cuts)) left (reverse left)))))))

(define (stack-id stack)
  (if (eq? stack #t) (car (%stack-start)) (%stack-id stack)))

(define (stack-length stack)
  (%check 'stack-length 1 stack stack? "a stack")
  (vector-length (%stack-frames stack)))

(define (stack-ref stack index)
  (%in-range 'stack-ref 2 index 0 (- (vector-length (%stack-frames stack)) 1))
  (vector-ref (%stack-frames stack) index))

;;; Printing. As in Guile, the newest frame comes last.

(define (display-application frame . optionals)
  (%let-optionals 'display-application 2 optionals ((port (current-output-port)) (indent 0))
    (display (%frame-text frame %backtrace-columns) port)))

(define (display-backtrace stack port . optionals)
  (%check 'display-backtrace 1 stack stack? "a stack")
  (%let-optionals 'display-backtrace 3 optionals ((first #f) (depth #f) (highlights '()))
    (let* ((first (or first 0))
           (end (min (stack-length stack) (+ first (or depth %backtrace-depth)))))
      (do ((index (- end 1) (- index 1)))
          ((< index first))
        (format port "~4d  ~a~%" index (%frame-text (stack-ref stack index) %backtrace-columns))))))

(define (backtrace . highlights)
  (let ((stack (make-stack #t 1)))
    (display "\nBacktrace:\n")
    (when stack
      (display-backtrace stack (current-output-port)))
    (newline)))
