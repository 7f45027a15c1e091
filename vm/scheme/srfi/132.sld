;;; Sorting, merging and selecting. Every sort is the system's, which is stable.

(define-library (srfi 132)
  (export list-delete-neighbor-dups list-delete-neighbor-dups! list-merge list-merge! list-sort
          list-sort! list-sorted? list-stable-sort list-stable-sort! vector-delete-neighbor-dups
          vector-delete-neighbor-dups! vector-find-median vector-find-median! vector-merge
          vector-merge! vector-select! vector-separate! vector-sort vector-sort! vector-sorted?
          vector-stable-sort vector-stable-sort!)
  (begin
    ;; Each defines procedures that differ only in name, and checks their first two arguments.

    (define-syntax define-on-list
      (syntax-rules ()
        ((_ (name ...) (who procedure list . more) body)
         (begin
           (define (name procedure list . more)
             (let ((who 'name))
               (%check-procedure who 1 procedure)
               (%check who 2 list list? "a list")
               body))
           ...))))

    (define-syntax define-on-subvector
      (syntax-rules ()
        ((_ (name ...) (procedure vector start end) body)
         (begin
           (define (name procedure vector . span)
             (%check-procedure 'name 1 procedure)
             (%let-subvector 'name (2 vector) (3 span start end) body))
           ...))))

    ;;; Sorting.

    (define-on-list (list-sorted?) (who less? list)
      (%all-neighbours? (left right list) (not (less? right left))))

    (define-on-subvector (vector-sorted?) (less? vector start end)
      (%in-frame (%span-sorted? vector start end less?)))

    (define-on-list (list-sort list-sort! list-stable-sort list-stable-sort!) (who less? list)
      (sort list less?))

    (define-on-subvector (vector-sort vector-stable-sort) (less? vector start end)
      (sort (vector-copy vector start end) less?))

    (define-on-subvector (vector-sort! vector-stable-sort!) (less? vector start end)
      (vector-copy! vector start (sort (vector-copy vector start end) less?)))

    ;;; Merging.

    (define-on-list (list-merge list-merge!) (who less? left right)
      (begin
        (%check who 3 right list? "a list")
        (%merge left right less?)))

    ;; The vectors are the arguments of `who` at `position` and after it; their four optional
    ;; bounds start at `span-position`.
    (define (%merged who position span-position less? left right spans)
      (%check-procedure who 1 less?)
      (let* ((right-span (list-tail spans (min (length spans) 2)))
             (left-span (if (null? right-span) spans (list (car spans) (cadr spans)))))
        (%let-subvector who (position left) (span-position left-span start1 end1)
          (%let-subvector who ((+ position 1) right) ((+ span-position 2) right-span start2 end2)
            (list->vector
             (%merge (vector->list left start1 end1) (vector->list right start2 end2) less?))))))

    (define (vector-merge less? left right . spans)
      (%merged 'vector-merge 2 4 less? left right spans))

    (define (vector-merge! less? target left right . optionals)
      (%check 'vector-merge! 2 target vector? "a vector")
      (let* ((spans (if (pair? optionals) (cdr optionals) '()))
             (merged (%merged 'vector-merge! 3 6 less? left right spans))
             (room (- (vector-length target) (vector-length merged))))
        (when (< room 0)
          (%wrong-type 'vector-merge! 2 target "a vector with room for both"))
        (vector-copy! target
                      (if (pair? optionals) (%in-range 'vector-merge! 5 (car optionals) 0 room) 0)
                      merged)))

    ;;; Deleting neighbours that are the same.

    (define (%first-of-each-run same? list)
      (reverse (fold (lambda (element kept)
                       (if (and (pair? kept) (same? (car kept) element)) kept (cons element kept)))
                     '() list)))

    (define-on-list (list-delete-neighbor-dups list-delete-neighbor-dups!) (who same? list)
      (%first-of-each-run same? list))

    (define-on-subvector (vector-delete-neighbor-dups) (same? vector start end)
      (list->vector (%first-of-each-run same? (vector->list vector start end))))

    (define-on-subvector (vector-delete-neighbor-dups!) (same? vector start end)
      (let ((kept (list->vector (%first-of-each-run same? (vector->list vector start end)))))
        (vector-copy! vector start kept)
        (+ start (vector-length kept))))

    ;;; Selecting: quickselect with random pivots, in expected linear time.

    (define %pivots (seed->random-state "pivots"))

    ;; Puts at `target` what a sort would, with nothing greater before it or less after it.
    ;; From `low` up to `next` are the pivot and its equals; from `high` on, the greater elements.
    (define (%select! less? vector target start end)
      (%swap! vector start (+ start (random (- end start) %pivots)))
      (let ((pivot (vector-ref vector start)))
        (let loop ((low start) (next (+ start 1)) (high end))
          (cond ((= next high)
                 (cond ((< target low) (%select! less? vector target start low))
                       ((>= target high) (%select! less? vector target high end))
                       (else (vector-ref vector target))))
                ((less? (vector-ref vector next) pivot)
                 (%swap! vector low next)
                 (loop (+ low 1) (+ next 1) high))
                ((less? pivot (vector-ref vector next))
                 (%swap! vector next (- high 1))
                 (loop low next (- high 1)))
                (else (loop low (+ next 1) high))))))

    (define (vector-select! less? vector rank . span)
      (%check-procedure 'vector-select! 1 less?)
      (%let-subvector 'vector-select! (2 vector) (4 span start end)
        (%in-range 'vector-select! 3 rank 0 (- end start 1))
        (%in-frame (%select! less? vector (+ start rank) start end))))

    (define (vector-separate! less? vector count . span)
      (%check-procedure 'vector-separate! 1 less?)
      (%let-subvector 'vector-separate! (2 vector) (4 span start end)
        (%in-range 'vector-separate! 3 count 0 (- end start))
        (when (< 0 count (- end start))
          (%select! less? vector (+ start count) start end))
        (if #f #f)))

    ;; `prepare` gives a procedure that finds the element of a rank.
    (define (%median who less? vector default optionals prepare)
      (%let-optionals who 4 optionals ((mean (lambda (low high) (/ (+ low high) 2))))
        (%check-procedure who 1 less?)
        (%check who 2 vector vector? "a vector")
        (%check-procedure who 4 mean)
        (let* ((count (vector-length vector))
               (middle (quotient count 2))
               (ranked (prepare)))
          (cond ((= count 0) default)
                ((odd? count) (ranked middle))
                (else (mean (ranked (- middle 1)) (ranked middle)))))))

    (define (vector-find-median less? vector default . optionals)
      (%median 'vector-find-median less? vector default optionals
               (lambda ()
                 (let ((copy (vector-copy vector)))
                   (lambda (rank) (vector-select! less? copy rank))))))

    (define (vector-find-median! less? vector default . optionals)
      (%median 'vector-find-median! less? vector default optionals
               (lambda ()
                 (vector-sort! less? vector)
                 (lambda (rank) (vector-ref vector rank)))))))
