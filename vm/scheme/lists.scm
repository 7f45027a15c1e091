;;; The list procedures that call procedures; the rest are in vm/builtins/data/lists.c.
;;;
;;; Each is a loop, so it is one frame in a backtrace however long the list. Results are gathered
;;; in reverse and then copied, never mutated, so re-entering a continuation leaves the results of
;;; earlier returns as they were.

;; `rest` is where a walk down `list` found no pair.
(define-syntax %check-ending
  (syntax-rules ()
    ((_ who position list rest)
     (if (not (null? rest))
         (%wrong-type who position list "a list")))))

;; For tail position, where it is a loop.
(define-syntax %reverse-onto
  (syntax-rules ()
    ((_ reversed tail)
     (do ((rest reversed (cdr rest))
          (result tail (cons (car rest) result)))
         ((null? rest) result)))))

;; Whether `test` holds of each element of a list and the next.
(define-syntax %all-neighbours?
  (syntax-rules ()
    ((_ (left right list) test)
     (let loop ((rest list))
       (or (null? rest)
           (null? (cdr rest))
           (and (let ((left (car rest)) (right (car (cdr rest)))) test)
                (loop (cdr rest))))))))

;;; Walking several lists in step, up to the end of the shortest.

;; The first element of each of `rests`, followed by `tail`; or #f if one has ended. `rests` are
;; tails of `lists`, which are the arguments of `who` from `position` on.
(define (%firsts who position lists rests tail)
  (cond ((null? rests) tail)
        ((pair? (car rests))
         (let ((others (%firsts who (+ position 1) (cdr lists) (cdr rests) tail)))
           (and others (cons (car (car rests)) others))))
        (else
         (%check-ending who position (car lists) (car rests))
         #f)))

(define (%rests lists)
  (if (null? lists)
      '()
      (cons (cdr (car lists)) (%rests (cdr lists)))))

(define map
  (case-lambda
    ((procedure list)
     (%check-procedure 'map 1 procedure)
     (let loop ((rest list) (results '()))
       (cond ((pair? rest)
              (loop (cdr rest) (cons (procedure (car rest)) results)))
             (else
              (%check-ending 'map 2 list rest)
              (%reverse-onto results '())))))
    ((procedure list1 list2)
     (%check-procedure 'map 1 procedure)
     (let loop ((rest1 list1) (rest2 list2) (results '()))
       (cond ((and (pair? rest1) (pair? rest2))
              (loop (cdr rest1) (cdr rest2) (cons (procedure (car rest1) (car rest2)) results)))
             (else
              (unless (pair? rest1) (%check-ending 'map 2 list1 rest1))
              (unless (pair? rest2) (%check-ending 'map 3 list2 rest2))
              (%reverse-onto results '())))))
    ((procedure list . others)
     (%check-procedure 'map 1 procedure)
     (let ((lists (cons list others)))
       (let loop ((rests lists) (results '()))
         (let ((arguments (%firsts 'map 2 lists rests '())))
           (if arguments
               (loop (%rests rests) (cons (apply procedure arguments) results))
               (%reverse-onto results '()))))))))

(define for-each
  (case-lambda
    ((procedure list)
     (%check-procedure 'for-each 1 procedure)
     (do ((rest list (cdr rest)))
         ((not (pair? rest))
          (%check-ending 'for-each 2 list rest))
       (procedure (car rest))))
    ((procedure list1 list2)
     (%check-procedure 'for-each 1 procedure)
     (do ((rest1 list1 (cdr rest1))
          (rest2 list2 (cdr rest2)))
         ((not (and (pair? rest1) (pair? rest2)))
          (unless (pair? rest1) (%check-ending 'for-each 2 list1 rest1))
          (unless (pair? rest2) (%check-ending 'for-each 3 list2 rest2)))
       (procedure (car rest1) (car rest2))))
    ((procedure list . others)
     (%check-procedure 'for-each 1 procedure)
     (let ((lists (cons list others)))
       (let loop ((rests lists))
         (let ((arguments (%firsts 'for-each 2 lists rests '())))
           (when arguments
             (apply procedure arguments)
             (loop (%rests rests)))))))))

(define fold
  (case-lambda
    ((combine seed list)
     (%check-procedure 'fold 1 combine)
     (do ((rest list (cdr rest))
          (result seed (combine (car rest) result)))
         ((not (pair? rest))
          (%check-ending 'fold 3 list rest)
          result)))
    ((combine seed list . others)
     (%check-procedure 'fold 1 combine)
     (let ((lists (cons list others)))
       (let loop ((rests lists) (result seed))
         (let ((arguments (%firsts 'fold 3 lists rests (cons result '()))))
           (if arguments
               (loop (%rests rests) (apply combine arguments))
               result)))))))

(define (reduce combine default list)
  (%check-procedure 'reduce 1 combine)
  (%check 'reduce 3 list list? "a list")
  (if (null? list)
      default
      (do ((rest (cdr list) (cdr rest))
           (result (car list) (combine (car rest) result)))
          ((not (pair? rest)) result))))

(define (map-in-order procedure list . others)
  (%check-procedure 'map-in-order 1 procedure)
  (%firsts 'map-in-order 2 (cons list others) (cons list others) '())
  (apply map procedure list others))

;;; Filtering.

;; The elements of `list`, the second argument of `who`, for which `test` holds.
(define-syntax %keep
  (syntax-rules ()
    ((_ who (element list) test)
     (let loop ((rest list) (kept '()))
       (cond ((pair? rest)
              (let ((element (car rest)))
                (loop (cdr rest) (if test (cons element kept) kept))))
             (else
              (%check-ending who 2 list rest)
              (%reverse-onto kept '())))))))

;; The same, by unlinking the other pairs.
(define-syntax %keep!
  (syntax-rules ()
    ((_ who (element list) test)
     (let ((head (cons #f list)))
       (%check who 2 list list? "a list")
       (let loop ((previous head) (rest list))
         (cond ((not (pair? rest)) (cdr head))
               ((let ((element (car rest))) test)
                (loop rest (cdr rest)))
               (else
                (set-cdr! previous (cdr rest))
                (loop previous (cdr rest)))))))))

(define (filter keep? list)
  (%check-procedure 'filter 1 keep?)
  (%keep 'filter (element list) (keep? element)))

(define (filter! keep? list)
  (%check-procedure 'filter! 1 keep?)
  (%keep! 'filter! (element list) (keep? element)))

(define (delete object list . optionals)
  (%let-optionals 'delete 3 optionals ((same? equal?))
    (%check-procedure 'delete 3 same?)
    (%keep 'delete (element list) (not (same? object element)))))

(define (delete! object list . optionals)
  (%let-optionals 'delete! 3 optionals ((same? equal?))
    (%check-procedure 'delete! 3 same?)
    (%keep! 'delete! (element list) (not (same? object element)))))

;;; Counting.

(define-syntax %count-up
  (syntax-rules ()
    ((_ count (index) element)
     (begin
       (%check-count 'iota 1 count)
       (do ((index (- count 1) (- index 1))
            (result '() (cons element result)))
           ((< index 0) result))))))

(define iota
  (case-lambda
    ((count)
     (%count-up count (index) index))
    ((count start)
     (%check 'iota 2 start number? "a number")
     (%count-up count (index) (+ start index)))
    ((count start step)
     (%check 'iota 2 start number? "a number")
     (%check 'iota 3 step number? "a number")
     (%count-up count (index) (+ start (* index step))))))

;;; Searching.

(define-syntax %member
  (syntax-rules ()
    ((_ object list same?)
     (let loop ((rest list))
       (cond ((not (pair? rest))
              (%check-ending 'member 2 list rest)
              #f)
             ((same? object (car rest)) rest)
             (else (loop (cdr rest))))))))

(define member
  (case-lambda
    ((object list)
     (if (symbol? object)
         (%member object list eq?)
         (%member object list equal?)))
    ((object list same?)
     (%check-procedure 'member 3 same?)
     (%member object list same?))))

(define-syntax %assoc
  (syntax-rules ()
    ((_ key alist same?)
     (let loop ((rest alist))
       (cond ((null? rest) #f)
             ((not (and (pair? rest) (pair? (car rest))))
              (%wrong-type 'assoc 2 alist "a list of pairs"))
             ((same? key (car (car rest))) (car rest))
             (else (loop (cdr rest))))))))

(define assoc
  (case-lambda
    ((key alist)
     (if (symbol? key)
         (%assoc key alist eq?)
         (%assoc key alist equal?)))
    ((key alist same?)
     (%check-procedure 'assoc 3 same?)
     (%assoc key alist same?))))
