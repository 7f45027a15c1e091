;;; The vector library. What R7RS has already is only exported.

(define-library (srfi 133)
  (export list->vector make-vector reverse-list->vector reverse-vector->list string->vector vector
          vector->list vector->string vector-any vector-append vector-append-subvectors
          vector-binary-search vector-concatenate vector-copy vector-copy! vector-count
          vector-cumulate vector-empty? vector-every vector-fill! vector-fold vector-fold-right
          vector-for-each vector-index vector-index-right vector-length vector-map vector-map!
          vector-partition vector-ref vector-reverse! vector-reverse-copy vector-reverse-copy!
          vector-set! vector-skip vector-skip-right vector-swap! vector-unfold vector-unfold!
          vector-unfold-right vector-unfold-right! vector= vector?)
  (begin
    ;;; Unfolding.

    ;; Fills the indices from `first` by `step`, stopping at `past`.
    (define (%unfold! who procedure vector first past step seeds)
      (let loop ((index first) (seeds seeds))
        (unless (= index past)
          (let-values ((results (apply procedure index seeds)))
            (%check who 0 results pair? "the procedure to return an element and the seeds")
            (vector-set! vector index (car results))
            (loop (+ index step) (cdr results))))))

    (define (%blank who procedure count)
      (%check-procedure who 1 procedure)
      (%check-count who 2 count)
      (make-vector count))

    (define (vector-unfold procedure count . seeds)
      (let ((vector (%blank 'vector-unfold procedure count)))
        (%unfold! 'vector-unfold procedure vector 0 count 1 seeds)
        vector))

    (define (vector-unfold-right procedure count . seeds)
      (let ((vector (%blank 'vector-unfold-right procedure count)))
        (%unfold! 'vector-unfold-right procedure vector (- count 1) -1 -1 seeds)
        vector))

    (define (%check-subvector who position vector start end)
      (%check who position vector vector? "a vector")
      (%in-range who (+ position 1) start 0 (vector-length vector))
      (%in-range who (+ position 2) end start (vector-length vector)))

    (define (vector-unfold! procedure vector start end . seeds)
      (%check-procedure 'vector-unfold! 1 procedure)
      (%check-subvector 'vector-unfold! 2 vector start end)
      (%unfold! 'vector-unfold! procedure vector start end 1 seeds))

    (define (vector-unfold-right! procedure vector start end . seeds)
      (%check-procedure 'vector-unfold-right! 1 procedure)
      (%check-subvector 'vector-unfold-right! 2 vector start end)
      (%unfold! 'vector-unfold-right! procedure vector (- end 1) (- start 1) -1 seeds))

    ;;; Joining and comparing.

    (define (vector-concatenate vectors)
      (unless (%list-of? vector? vectors)
        (%wrong-type 'vector-concatenate 1 vectors "a list of vectors"))
      (apply vector-append vectors))

    (define (vector-append-subvectors . arguments)
      (unless (zero? (remainder (length arguments) 3))
        (%fail 'vector-append-subvectors "expected a start and an end after each vector"))
      (do ((rest arguments (cdddr rest))
           (position 1 (+ position 3))
           (parts '() (cons (vector-copy (car rest) (cadr rest) (caddr rest)) parts)))
          ((null? rest) (apply vector-append (reverse parts)))
        (%check-subvector 'vector-append-subvectors position (car rest) (cadr rest) (caddr rest))))

    (define (vector-empty? vector)
      (%check 'vector-empty? 1 vector vector? "a vector")
      (= (vector-length vector) 0))

    (define (vector= same? . vectors)
      (%check-procedure 'vector= 1 same?)
      (%check-each 'vector= 2 vectors vector? "a vector")
      (%all-neighbours? (left right vectors)
        (and (= (vector-length left) (vector-length right)) (vector-every same? left right))))

    ;;; Walking vectors in step, up to the end of the shortest.

    (%define-vector-walk (vector-fold seed) (3 vector count call)
      (do ((index 0 (+ index 1))
           (result seed (call index result)))
          ((= index count) result)))

    (%define-vector-walk (vector-fold-right seed) (3 vector count call)
      (do ((index (- count 1) (- index 1))
           (result seed (call index result)))
          ((< index 0) result)))

    (%define-vector-walk (vector-map!) (2 vector count call)
      (%repeat (index count)
        (vector-set! vector index (call index))))

    (%define-vector-walk (vector-count) (2 vector count call)
      (do ((index 0 (+ index 1))
           (total 0 (if (call index) (+ total 1) total)))
          ((= index count) total)))

    (%define-vector-walk (vector-index) (2 vector count call)
      (%first-index (index 0 count) (call index)))

    (%define-vector-walk (vector-index-right) (2 vector count call)
      (%last-index (index 0 count) (call index)))

    (%define-vector-walk (vector-skip) (2 vector count call)
      (%first-index (index 0 count) (not (call index))))

    (%define-vector-walk (vector-skip-right) (2 vector count call)
      (%last-index (index 0 count) (not (call index))))

    ;; `join` is `and` or `or`. The last test is a tail call.
    (define-syntax quantify
      (syntax-rules ()
        ((_ join count call)
         (let loop ((index 0))
           (cond ((= index count) (join))
                 ((= (+ index 1) count) (call index))
                 (else (join (call index) (loop (+ index 1)))))))))

    (%define-vector-walk (vector-any) (2 vector count call) (quantify or count call))
    (%define-vector-walk (vector-every) (2 vector count call) (quantify and count call))

    ;;; Walking one vector.

    (define (vector-cumulate combine seed vector)
      (%check-procedure 'vector-cumulate 1 combine)
      (%check 'vector-cumulate 3 vector vector? "a vector")
      (do ((index 0 (+ index 1))
           (results (list seed) (cons (combine (car results) (vector-ref vector index)) results)))
          ((= index (vector-length vector)) (list->vector (cdr (reverse results))))))

    (define (vector-partition test vector)
      (%check-procedure 'vector-partition 1 test)
      (%check 'vector-partition 2 vector vector? "a vector")
      (let loop ((rest (vector->list vector)) (in '()) (out '()))
        (cond ((null? rest) (values (reverse-list->vector (append out in)) (length in)))
              ((test (car rest)) (loop (cdr rest) (cons (car rest) in) out))
              (else (loop (cdr rest) in (cons (car rest) out))))))

    (define (vector-binary-search vector value compare)
      (%check 'vector-binary-search 1 vector vector? "a vector")
      (%check-procedure 'vector-binary-search 3 compare)
      (let loop ((low 0) (high (vector-length vector)))
        (and (< low high)
             (let* ((middle (quotient (+ low high) 2))
                    (order (compare (vector-ref vector middle) value)))
               (%check 'vector-binary-search 0 order real? "the procedure to return a real number")
               (cond ((< order 0) (loop (+ middle 1) high))
                     ((> order 0) (loop low middle))
                     (else middle))))))

    ;;; Swapping and reversing.

    (define (vector-swap! vector i j)
      (%check 'vector-swap! 1 vector vector? "a vector")
      (let ((last (- (vector-length vector) 1)))
        (%swap! vector (%in-range 'vector-swap! 2 i 0 last) (%in-range 'vector-swap! 3 j 0 last))))

    (define (%reverse! vector start end)
      (do ((low start (+ low 1))
           (high (- end 1) (- high 1)))
          ((>= low high))
        (%swap! vector low high)))

    (define (vector-reverse! vector . span)
      (%let-subvector 'vector-reverse! (1 vector) (2 span start end)
        (%reverse! vector start end)))

    (define (vector-reverse-copy vector . span)
      (%let-subvector 'vector-reverse-copy (1 vector) (2 span start end)
        (let ((copy (vector-copy vector start end)))
          (%reverse! copy 0 (- end start))
          copy)))

    (define %copy! (%renamed 'vector-reverse-copy! vector-copy!))

    (define (vector-reverse-copy! target at source . span)
      (%let-subvector 'vector-reverse-copy! (3 source) (4 span start end)
        (%copy! target at source start end)
        (%reverse! target at (+ at (- end start)))))

    (define (reverse-vector->list vector . span)
      (%let-subvector 'reverse-vector->list (1 vector) (2 span start end)
        (reverse! (vector->list vector start end))))

    (define (reverse-list->vector list)
      (%check 'reverse-list->vector 1 list list? "a list")
      (list->vector (reverse list)))))
