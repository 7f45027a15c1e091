;;; Guile's procedures on whole arrays, over those of vm/builtins/guile/arrays.c and bitvectors.c.
;;; A range is a list of the first and last index of a dimension, and a shape is a list of ranges.

(define (%range-count range) (- (cadr range) (car range) -1))

(define (%pairwise? related? firsts seconds)
  (not (memq #f (map related? firsts seconds))))

(define (%checked-shape who position array)
  (%check who position array array? "an array")
  (array-shape array))

(define (typed-array? object type)
  (and (array? object) (eq? (array-type object) type)))

(define make-generalized-vector
  (lambda* (type length #:optional (fill *unspecified*))
    (make-typed-array type fill length)))

(define (array-dimensions array)
  (map (lambda (range) (if (= (car range) 0) (%range-count range) range))
       (%checked-shape 'array-dimensions 1 array)))

(define (array-in-bounds? array . indices)
  (let ((shape (%checked-shape 'array-in-bounds? 1 array)))
    (%check-each 'array-in-bounds? 2 indices exact-integer? "an exact integer")
    (unless (= (length indices) (length shape))
      (%fail 'array-in-bounds? "expected an index for each dimension, got" indices))
    (%pairwise? (lambda (index range) (<= (car range) index (cadr range))) indices shape)))

(define (array->list array)
  (let rows ((shape (%checked-shape 'array->list 1 array)) (ordinal 0))
    (if (null? shape)
        (%array-nth array ordinal)
        (let ((count (%range-count (car shape))))
          (do ((index (- count 1) (- index 1))
               (row '() (cons (rows (cdr shape) (+ (* ordinal count) index)) row)))
              ((< index 0) row))))))

(define (array-equal? . arrays)
  (%check-each 'array-equal? 1 arrays array? "an array")
  (or (null? arrays) (%pairwise? equal? arrays (cdr arrays))))

;;; Arrays that share elements.

;; The place in the root for these indices. Any that are left out count as their dimension's first.
(define (%array-place array indices)
  (fold (lambda (index range stride place) (+ place (* stride (- index (car range)))))
        (shared-array-offset array)
        indices (array-shape array) (shared-array-increments array)))

(define (%bound->range bound)
  (let ((range (if (exact-integer? bound) (list 0 (- bound 1)) bound)))
    (unless (and (%list-of? exact-integer? range) (= (length range) 2) (>= (%range-count range) 0))
      (%wrong-type 'make-shared-array 0 bound "a count, or a list of the first and last index"))
    range))

;; The mapping is linear, so its values at the first element and that one's neighbours define it.
(define (make-shared-array array mapping . bounds)
  (%check 'make-shared-array 1 array array? "an array")
  (%check-procedure 'make-shared-array 2 mapping)
  (let* ((shape (map %bound->range bounds))
         (origin (map car shape)))
    (define (place indices)
      (let ((mapped (apply mapping indices)))
        (unless (and (%list-of? exact-integer? mapped) (= (length mapped) (array-rank array)))
          (%fail 'make-shared-array "expected the mapping to give a list of indices, got" mapped))
        (%array-place array mapped)))
    (define (neighbour axis)
      (let ((indices (list-copy origin)))
        (list-set! indices axis (+ (list-ref origin axis) 1))
        indices))
    (if (or-map (lambda (range) (= (%range-count range) 0)) shape)
        (apply make-typed-array (array-type array) *unspecified* shape)
        (let* ((offset (place origin))
               (strides (map (lambda (axis range)
                               (if (= (%range-count range) 1)
                                   1
                                   (- (place (neighbour axis)) offset)))
                             (iota (length shape))
                             shape)))
          (or (%share-array array offset shape strides)
              (%fail 'make-shared-array "the mapping leads outside the array, for" bounds))))))

;; Old dimensions that go to one new one give their diagonal.
(define (transpose-array array . axes)
  (let ((shape (%checked-shape 'transpose-array 1 array)))
    (define (going-to axis items)
      (map cdr (filter (lambda (entry) (eqv? (car entry) axis)) (map cons axes items))))
    (define (common-range axis)
      (let ((ranges (going-to axis shape)))
        (when (null? ranges)
          (%fail 'transpose-array "no dimension goes to" axis))
        (let ((first (apply max (map car ranges))))
          (list first (max (- first 1) (apply min (map cadr ranges)))))))
    (unless (= (length axes) (length shape))
      (%fail 'transpose-array "expected a new place for each dimension, got" axes))
    (for-each (lambda (axis position)
                (%in-range 'transpose-array position axis 0 (- (length axes) 1)))
              axes
              (iota (length axes) 2))
    (let* ((new-axes (iota (+ (apply max -1 axes) 1)))
           (new-shape (map common-range new-axes))
           (strides (shared-array-increments array)))
      (%share-array array
                    (%array-place array (map (lambda (axis) (car (list-ref new-shape axis))) axes))
                    new-shape
                    (map (lambda (axis) (apply + (going-to axis strides))) new-axes)))))

(define (array-contents array . optionals)
  (%let-optionals 'array-contents 2 optionals ((strict? #f))
    (let* ((counts (map %range-count (%checked-shape 'array-contents 1 array)))
           (axes (filter (lambda (axis) (> (car axis) 1))
                         (map cons counts (shared-array-increments array))))
           (step (if (null? axes) 1 (cdar (last-pair axes)))))
      (and (or (null? axes)
               (%pairwise? (lambda (outer inner) (= (cdr outer) (* (car inner) (cdr inner))))
                           axes
                           (cdr axes)))
           (or (not strict?) (= step 1))
           (%share-array array (shared-array-offset array)
                         (list (%array-size array)) (list step))))))

;;; Cells: what is left of an array once its first few indices are fixed.

(define (%array-cell who first-position array indices)
  (let ((shape (%checked-shape who 1 array))
        (fixed (length indices)))
    (when (> fixed (length shape))
      (%fail who "expected no more indices than dimensions, got" indices))
    (for-each (lambda (index range position)
                (%in-range who position index (car range) (cadr range)))
              indices shape (iota fixed first-position))
    (%share-array array
                  (%array-place array indices)
                  (list-tail shape fixed)
                  (list-tail (shared-array-increments array) fixed))))

(define (array-slice array . indices)
  (%array-cell 'array-slice 2 array indices))

(define (array-cell-ref array . indices)
  (let ((cell (%array-cell 'array-cell-ref 2 array indices)))
    (if (= (array-rank cell) 0) (array-ref cell) cell)))

(define (array-cell-set! array value . indices)
  (let ((cell (%array-cell 'array-cell-set! 3 array indices)))
    (if (= (array-rank cell) 0) (array-set! cell value) (array-copy! value cell))
    array))

;; Calls the procedure with each ordinal in the shape and its list of indices.
(define (%for-each-indices procedure shape)
  (let walk ((shape shape) (ordinal 0) (reversed '()))
    (if (null? shape)
        (procedure ordinal (reverse reversed))
        (let ((count (%range-count (car shape))))
          (%repeat (step count)
            (walk (cdr shape) (+ (* ordinal count) step) (cons (+ (caar shape) step) reversed)))))))

(define (array-slice-for-each rank procedure . arrays)
  (define (frame array position)
    (let ((shape (%checked-shape 'array-slice-for-each position array)))
      (list-head shape (%in-range 'array-slice-for-each 1 rank 0 (length shape)))))
  (%check-procedure 'array-slice-for-each 2 procedure)
  (let ((frames (map frame arrays (iota (length arrays) 3))))
    (unless (null? frames)
      (unless (%pairwise? equal? frames (cdr frames))
        (%fail 'array-slice-for-each "expected frames of one shape, got" frames))
      (%for-each-indices
       (lambda (ordinal indices)
         (apply procedure (map (lambda (array) (apply array-slice array indices)) arrays)))
       (car frames)))))

(define array-slice-for-each-in-order array-slice-for-each)

;;; Walks over elements. One array leads, and the others must have at least its indices.

;; The part of the array that has this shape.
(define (%array-window who position array shape)
  (let ((own (%checked-shape who position array)))
    (cond ((equal? own shape) array)
          ((and (= (length own) (length shape))
                (%pairwise? (lambda (outer inner)
                              (and (<= (car outer) (car inner)) (>= (cadr outer) (cadr inner))))
                            own
                            shape))
           (%share-array array (%array-place array (map car shape)) shape
                         (shared-array-increments array)))
          (else (%fail who "expected an array with at least the indices" shape 'got own)))))

;; A procedure of an ordinal, which applies `procedure` to that element of each of the arrays.
(define (%elementwise who first-position procedure arrays shape)
  (let ((windows (map (lambda (array position) (%array-window who position array shape))
                      arrays
                      (iota (length arrays) first-position))))
    (case (length windows)
      ((1) (lambda (n) (procedure (%array-nth (car windows) n))))
      ((2) (lambda (n) (procedure (%array-nth (car windows) n) (%array-nth (cadr windows) n))))
      (else (lambda (n) (apply procedure (map (lambda (array) (%array-nth array n)) windows)))))))

(define (array-for-each procedure array . others)
  (%check-procedure 'array-for-each 1 procedure)
  (let ((visit (%elementwise 'array-for-each 2 procedure (cons array others)
                             (%checked-shape 'array-for-each 2 array))))
    (%repeat (n (%array-size array)) (visit n))))

(define (array-map! target procedure . sources)
  (%check-procedure 'array-map! 2 procedure)
  (let ((element (%elementwise 'array-map! 3 procedure sources
                               (%checked-shape 'array-map! 1 target))))
    (%repeat (n (%array-size target)) (%array-nth-set! target n (element n)))))

(define (array-copy! source target)
  (let ((window (%array-window 'array-copy! 2 target (%checked-shape 'array-copy! 1 source))))
    (%repeat (n (%array-size source)) (%array-nth-set! window n (%array-nth source n)))))

(define array-map-in-order! array-map!)
(define array-copy-in-order! array-copy!)

(define (array-index-map! array procedure)
  (%check-procedure 'array-index-map! 2 procedure)
  (%for-each-indices (lambda (ordinal indices)
                       (%array-nth-set! array ordinal (apply procedure indices)))
                     (%checked-shape 'array-index-map! 1 array)))

;;; Bit vectors.

(define (%bits? object)
  (and (typed-array? object 'b) (= (array-rank object) 1)))

(define (bitvector->list bits)
  (%check 'bitvector->list 1 bits %bits? "a bit vector")
  (array->list bits))

(define (bitvector-copy bits . optionals)
  (%check 'bitvector-copy 1 bits bitvector? "a bit vector")
  (%let-span 'bitvector-copy (bitvector-length bits) (2 optionals start end)
    (let ((copy (make-bitvector (- end start))))
      (array-copy! (%share-array bits start (list (- end start)) '(1)) copy)
      copy)))

;; The rest are the older interface.

(define (bitvector-ref bits index)
  (bitvector-bit-set? bits index))

(define (bitvector-set! bits index bit)
  (if bit (bitvector-set-bit! bits index) (bitvector-clear-bit! bits index)))

(define (bitvector-fill! bits bit)
  (if bit (bitvector-set-all-bits! bits) (bitvector-clear-all-bits! bits)))

(define (bit-invert! bits) (bitvector-flip-all-bits! bits))
(define (bit-position bit bits start) (bitvector-position bits bit start))

(define (bit-count bit bits)
  (let ((set (bitvector-count bits)))
    (if bit set (- (bitvector-length bits) set))))

;; A selection is a bit vector, or a u32vector of indices.
(define (bit-set*! bits selection bit)
  (cond ((not (bitvector? selection))
         (array-for-each (lambda (index) (bitvector-set! bits index bit)) selection))
        (bit (bitvector-set-bits! bits selection))
        (else (bitvector-clear-bits! bits selection))))

(define (bit-count* bits selection bit)
  (cond ((not (bitvector? selection))
         (length (filter (lambda (index) (eq? (bitvector-ref bits index) bit))
                         (u32vector->list selection))))
        (bit (bitvector-count-bits bits selection))
        (else (- (bitvector-count selection) (bitvector-count-bits bits selection)))))

;;; For (rnrs bytevectors).

(define (%rnrs:uniform-array->bytevector array)
  (%check 'uniform-array->bytevector 1 array
          (lambda (array) (and (array? array) (bytevector? (shared-array-root array))))
          "an array of numbers of one type")
  (let ((copy (apply make-typed-array (array-type array) *unspecified* (array-shape array))))
    (array-copy! array copy)
    (bytevector-copy (shared-array-root copy))))
