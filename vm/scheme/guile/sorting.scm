;;; Sorting and merging, as in Guile. Every sort is the same stable merge sort of a vector.

;; Sorts `target` from `start` up to `end`. `spare` begins with the same elements there, and the two
;; change places at each level, so nothing is copied back.
(define (%sort-span! target spare start end less?)
  (cond ((> (- end start) 2)
         (let ((middle (quotient (+ start end) 2)))
           (%sort-span! spare target start middle less?)
           (%sort-span! spare target middle end less?)
           (%merge-spans! target spare start middle end less?)))
        ((= (- end start) 2)
         (let* ((first (vector-ref spare start))
                (second (vector-ref spare (+ start 1)))
                (swap? (less? second first)))
           (vector-set! target start (if swap? second first))
           (vector-set! target (+ start 1) (if swap? first second))))))

(define (%merge-spans! target source start middle end less?)
  (let merge ((to start) (left start) (right middle))
    (cond ((= left middle) (vector-copy! target to source right end))
          ((= right end) (vector-copy! target to source left middle))
          (else
           (let ((first (vector-ref source left))
                 (second (vector-ref source right)))
             (cond ((less? second first)
                    (vector-set! target to second)
                    (merge (+ to 1) left (+ right 1)))
                   (else
                    (vector-set! target to first)
                    (merge (+ to 1) (+ left 1) right))))))))

;; Any array of one dimension is a sequence too.
(define (%row? object)
  (= (array-rank object) 1))

(define (%row->vector row)
  (let ((vector (make-vector (array-length row))))
    (%repeat (index (vector-length vector)) (vector-set! vector index (%array-nth row index)))
    vector))

(define (%fill-row! row vector)
  (%repeat (index (vector-length vector)) (%array-nth-set! row index (vector-ref vector index)))
  row)

;; A new vector, so that an escape from `less?` leaves the sequence as it was.
(define (%sorted-vector who sequence less?)
  (let ((vector (cond ((vector? sequence) (vector-copy sequence))
                      ((list? sequence) (list->vector sequence))
                      ((%row? sequence) (%row->vector sequence))
                      (else (%wrong-type who 1 sequence "a list or a vector")))))
    (%check-procedure who 2 less?)
    (%sort-span! vector (vector-copy vector) 0 (vector-length vector) less?)
    vector))

(define (%sort who sequence less?)
  (let ((sorted (%sorted-vector who sequence less?)))
    (cond ((vector? sequence) sorted)
          ((%row? sequence)
           (%fill-row! (apply make-typed-array (array-type sequence) *unspecified*
                              (array-shape sequence))
                       sorted))
          (else (vector->list sorted)))))

;; A list keeps its pairs in their order, so it is sorted even if the result is not used.
(define (%sort! who sequence less?)
  (let ((sorted (%sorted-vector who sequence less?)))
    (cond ((vector? sequence) (vector-copy! sequence 0 sorted))
          ((%row? sequence) (%fill-row! sequence sorted))
          (else
           (do ((rest sequence (cdr rest))
                (index 0 (+ index 1)))
               ((null? rest))
             (set-car! rest (vector-ref sorted index)))))
    sequence))

(define (sort sequence less?) (%sort 'sort sequence less?))
(define (sort! sequence less?) (%sort! 'sort! sequence less?))
(define (stable-sort sequence less?) (%sort 'stable-sort sequence less?))
(define (stable-sort! sequence less?) (%sort! 'stable-sort! sequence less?))
(define (sort-list list less?) (%sort 'sort-list list less?))
(define (sort-list! list less?) (%sort! 'sort-list! list less?))

(define (%span-sorted? vector start end less?)
  (let check ((index (+ start 1)))
    (or (>= index end)
        (and (not (less? (vector-ref vector index) (vector-ref vector (- index 1))))
             (check (+ index 1))))))

(define (restricted-vector-sort! vector less? start end)
  (%check 'restricted-vector-sort! 1 vector vector? "a vector")
  (%check-procedure 'restricted-vector-sort! 2 less?)
  (%in-range 'restricted-vector-sort! 3 start 0 (vector-length vector))
  (%in-range 'restricted-vector-sort! 4 end start (vector-length vector))
  (vector-copy! vector start (sort (vector-copy vector start end) less?)))

(define (sorted? sequence less?)
  (%check-procedure 'sorted? 2 less?)
  (cond ((vector? sequence) (%in-frame (%span-sorted? sequence 0 (vector-length sequence) less?)))
        ((%row? sequence) (sorted? (%row->vector sequence) less?))
        ((list? sequence) (%all-neighbours? (left right sequence) (not (less? right left))))
        (else (%wrong-type 'sorted? 1 sequence "a list or a vector"))))

(define (%merge left right less?)
  (let merge ((left left) (right right) (merged '()))
    (cond ((null? left) (%reverse-onto merged right))
          ((null? right) (%reverse-onto merged left))
          ((less? (car right) (car left))
           (merge left (cdr right) (cons (car right) merged)))
          (else
           (merge (cdr left) right (cons (car left) merged))))))

(define (merge left right less?)
  (%check 'merge 1 left list? "a list")
  (%check 'merge 2 right list? "a list")
  (%check-procedure 'merge 3 less?)
  (%merge left right less?))

(define merge! merge)
