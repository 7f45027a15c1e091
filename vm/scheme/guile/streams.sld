;;; Guile's streams. They are those of SRFI 41, and programs mix the two libraries.

(define-library (ice-9 streams)
  (export list->stream make-stream port->stream stream->list stream->list&length
          stream->reversed-list stream->reversed-list&length stream->vector stream-car stream-cdr
          stream-fold stream-for-each stream-map stream-null? vector->stream)
  (import (only (srfi 41) list->stream stream->list stream? stream-car stream-cdr stream-cons
                stream-lambda stream-null stream-null?))
  (begin
    (define (make-stream step state)
      (%check-procedure 'make-stream 1 step)
      ((stream-lambda ()
         (let ((next (step state)))
           (if (pair? next) (stream-cons (car next) (make-stream step (cdr next))) stream-null)))))

    ;; A pair of its first element and the rest, or the empty list.
    (define (%open who stream)
      (%check who 0 stream stream? "a stream")
      (if (stream-null? stream) '() (cons (stream-car stream) (stream-cdr stream))))

    (define (vector->stream vector)
      (%check 'vector->stream 1 vector vector? "a vector")
      (make-stream (lambda (index)
                     (and (< index (vector-length vector))
                          (cons (vector-ref vector index) (+ index 1))))
                   0))

    (define (port->stream port read)
      (%check-procedure 'port->stream 2 read)
      (make-stream (lambda (port)
                     (let ((item (read port)))
                       (and (not (eof-object? item)) (cons item port))))
                   port))

    ;; A pair of the streams' first elements and their rests, or #f once one has ended.
    (define (%advance who streams)
      (let ((pairs (map (lambda (stream) (%open who stream)) streams)))
        (and (and-map pair? pairs) (cons (map car pairs) (map cdr pairs)))))

    (define (%walk who combine seed streams)
      (let ((next (%advance who streams)))
        (if next (%walk who combine (combine (car next) seed) (cdr next)) seed)))

    (define (stream-fold combine seed stream . others)
      (%check-procedure 'stream-fold 1 combine)
      (%walk 'stream-fold (lambda (items seed) (apply combine (append items (list seed))))
             seed (cons stream others)))

    (define (stream-for-each procedure stream . others)
      (%check-procedure 'stream-for-each 1 procedure)
      (%walk 'stream-for-each (lambda (items seed) (apply procedure items) seed)
             *unspecified* (cons stream others)))

    (define (stream-map procedure stream . others)
      (%check-procedure 'stream-map 1 procedure)
      (make-stream (lambda (streams)
                     (let ((next (%advance 'stream-map streams)))
                       (and next (cons (apply procedure (car next)) (cdr next)))))
                   (cons stream others)))

    (define (stream->reversed-list stream) (stream-fold cons '() stream))
    (define (stream->vector stream) (list->vector (stream->list stream)))

    (define (%with-length list) (values list (length list)))
    (define (stream->list&length stream) (%with-length (stream->list stream)))
    (define (stream->reversed-list&length stream) (%with-length (stream->reversed-list stream)))))
