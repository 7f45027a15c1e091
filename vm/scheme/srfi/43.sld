;;; The older vector library. It differs from SRFI 133 in that walks pass the index first.

(define-library (srfi 43)
  (import (rename (except (srfi 133) vector-copy vector-count vector-fold vector-fold-right
                          vector-for-each vector-map vector-map!)
                  (list->vector plain-list->vector)
                  (vector-binary-search plain-vector-binary-search)
                  (reverse-list->vector plain-reverse-list->vector)))
  (export list->vector make-vector reverse-list->vector reverse-vector->list vector vector->list
          vector-any vector-append vector-binary-search vector-concatenate vector-copy vector-copy!
          vector-count vector-empty? vector-every vector-fill! vector-fold vector-fold-right
          vector-for-each vector-index vector-index-right vector-length vector-map vector-map!
          vector-ref vector-reverse! vector-reverse-copy vector-reverse-copy! vector-set!
          vector-skip vector-skip-right vector-swap! vector-unfold vector-unfold-right vector=
          vector?)
  (begin
    ;; As in Guile, it takes a start and an end.
    (define (vector-binary-search vector value compare . span)
      (%let-subvector 'vector-binary-search (1 vector) (4 span start end)
        (let* ((part (if (null? span) vector (vector-copy vector start end)))
               (index (plain-vector-binary-search part value compare)))
          (and index (+ start index)))))

    (%define-vector-walk (vector-fold seed) (3 vector count call)
      (do ((index 0 (+ index 1))
           (result seed (call index index result)))
          ((= index count) result)))

    (%define-vector-walk (vector-fold-right seed) (3 vector count call)
      (do ((index (- count 1) (- index 1))
           (result seed (call index index result)))
          ((< index 0) result)))

    (%define-vector-walk (vector-for-each) (2 vector count call)
      (%repeat (index count)
        (call index index)))

    (%define-vector-walk (vector-map) (2 vector count call)
      (do ((index 0 (+ index 1))
           (results '() (cons (call index index) results)))
          ((= index count) (plain-reverse-list->vector results))))

    (%define-vector-walk (vector-map!) (2 vector count call)
      (%repeat (index count)
        (vector-set! vector index (call index index))))

    (%define-vector-walk (vector-count) (2 vector count call)
      (do ((index 0 (+ index 1))
           (total 0 (if (call index index) (+ total 1) total)))
          ((= index count) total)))

    ;; The end may lie past that of the vector.
    (define (vector-copy vector . optionals)
      (%check 'vector-copy 1 vector vector? "a vector")
      (let ((length (vector-length vector)))
        (%let-optionals 'vector-copy 2 optionals ((start 0) (end length) (fill *unspecified*))
          (%in-range 'vector-copy 2 start 0 length)
          (%in-range 'vector-copy 3 end start most-positive-fixnum)
          (let ((copy (make-vector (- end start) fill)))
            (vector-copy! copy 0 vector start (min end length))
            copy))))

    (define (%sublist who list span)
      (%check who 1 list list? "a list")
      (%let-span who (length list) (2 span start end)
        (list-head (list-tail list start) (- end start))))

    (define (list->vector list . span)
      (plain-list->vector (%sublist 'list->vector list span)))

    (define (reverse-list->vector list . span)
      (plain-reverse-list->vector (%sublist 'reverse-list->vector list span)))))
