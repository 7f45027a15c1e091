;;; The list library. What the system has already is only exported; see vm/scheme/lists.scm, whose
;;; habits these procedures share. The operations on lists as sets are in list_sets.sld.

(define-library (srfi 1)
  (export alist-cons alist-copy alist-delete alist-delete! any append append! append-map append-map!
          append-reverse append-reverse! assoc assq assv break break! caaaar caaadr caaar caadar
          caaddr caadr caar cadaar cadadr cadar caddar cadddr caddr cadr car car+cdr cdaaar cdaadr
          cdaar cdadar cdaddr cdadr cdar cddaar cddadr cddar cdddar cddddr cdddr cddr cdr
          circular-list circular-list? concatenate concatenate! cons cons* count delete delete!
          delete-duplicates delete-duplicates! dotted-list? drop drop-right drop-right! drop-while
          eighth every fifth filter filter! filter-map find find-tail first fold fold-right for-each
          fourth iota last last-pair length length+ list list-copy list-index list-ref list-tabulate
          list= lset-adjoin lset-diff+intersection lset-diff+intersection! lset-difference
          lset-difference! lset-intersection lset-intersection! lset-union lset-union! lset-xor
          lset-xor! lset<= lset= make-list map map! map-in-order member memq memv ninth not-pair?
          null-list? null? pair-fold pair-fold-right pair-for-each pair? partition partition!
          proper-list? reduce reduce-right remove remove! reverse reverse! second set-car! set-cdr!
          seventh sixth span span! split-at split-at! take take! take-right take-while take-while!
          tenth third unfold unfold-right unzip1 unzip2 unzip3 unzip4 unzip5 xcons zip)
  (import (srfi 1 sets))
  (begin
    ;;; Constructors.

    (define (xcons rest first)
      (cons first rest))

    (define (list-tabulate count procedure)
      (%check-count 'list-tabulate 1 count)
      (%check-procedure 'list-tabulate 2 procedure)
      (do ((index (- count 1) (- index 1))
           (result '() (cons (procedure index) result)))
          ((< index 0) result)))

    (define (circular-list . elements)
      (unless (null? elements)
        (set-cdr! (last-pair elements) elements))
      elements)

    ;;; Predicates.

    ;; What follows the last pair; or a pair, if there is no last one.
    (define (%ending object)
      (let loop ((slow object) (fast object))
        (cond ((not (pair? fast)) fast)
              ((not (pair? (cdr fast))) (cdr fast))
              ((eq? (cdr slow) (cddr fast)) fast)
              (else (loop (cdr slow) (cddr fast))))))

    (define proper-list? (%renamed 'proper-list? list?))

    (define (circular-list? object)
      (pair? (%ending object)))

    (define (dotted-list? object)
      (let ((ending (%ending object)))
        (not (or (null? ending) (pair? ending)))))

    (define (not-pair? object)
      (not (pair? object)))

    (define (null-list? list)
      (cond ((pair? list) #f)
            (else (%check-ending 'null-list? 1 list list) #t)))

    (define (list= same? . lists)
      (define (alike? left right)
        (if (and (pair? left) (pair? right))
            (and (same? (car left) (car right)) (alike? (cdr left) (cdr right)))
            (eq? left right)))
      (%check-procedure 'list= 1 same?)
      (%check-each 'list= 2 lists list? "a list")
      (%all-neighbours? (left right lists) (alike? left right)))

    ;;; Selectors.

    ;; What follows the first `count` pairs.
    (define (%drop who list count)
      (%check-count who 2 count)
      (let loop ((rest list) (left count))
        (cond ((= left 0) rest)
              ((pair? rest) (loop (cdr rest) (- left 1)))
              (else (%too-short who list count)))))

    (define (%too-short who list count)
      (%wrong-type who 1 list (string-append "a list of at least " (number->string count)
                                             (if (= count 1) " element" " elements"))))

    (define-syntax define-ordinals
      (syntax-rules ()
        ((_ (name ordinal) ...)
         (begin
           (define (name list)
             (let loop ((rest list) (count 1))
               (cond ((not (pair? rest)) (%too-short 'name list ordinal))
                     ((= count ordinal) (car rest))
                     (else (loop (cdr rest) (+ count 1))))))
           ...))))

    (define-ordinals (first 1) (second 2) (third 3) (fourth 4) (fifth 5) (sixth 6) (seventh 7)
      (eighth 8) (ninth 9) (tenth 10))

    (define (car+cdr pair)
      (%check 'car+cdr 1 pair pair? "a pair")
      (values (car pair) (cdr pair)))

    (define (last list)
      (unless (and (pair? list) (not (circular-list? list)))
        (%wrong-type 'last 1 list "a list that has a last element"))
      (car (last-pair list)))

    ;; The first `count` elements, which are known to exist: in new pairs, or cut from the rest.

    (define (%front list count)
      (do ((rest list (cdr rest))
           (left count (- left 1))
           (front '() (cons (car rest) front)))
          ((= left 0) (reverse! front))))

    (define (%front! list count)
      (cond ((= count 0) '())
            (else (set-cdr! (list-tail list (- count 1)) '())
                  list)))

    (define (drop list count)
      (%in-frame (%drop 'drop list count)))

    (define (take list count)
      (%drop 'take list count)
      (%in-frame (%front list count)))

    (define (take! list count)
      (%drop 'take! list count)
      (%front! list count))

    (define (split-at list count)
      (let ((back (%drop 'split-at list count)))
        (values (%front list count) back)))

    (define (split-at! list count)
      (let ((back (%drop 'split-at! list count)))
        (values (%front! list count) back)))

    ;; How many elements come before the last `count`.
    (define (%count-before who list count)
      (when (circular-list? list)
        (%wrong-type who 1 list "a list that ends"))
      (do ((rest (%drop who list count) (cdr rest))
           (before 0 (+ before 1)))
          ((not (pair? rest)) before)))

    (define (take-right list count)
      (list-tail list (%count-before 'take-right list count)))

    (define (drop-right list count)
      (%in-frame (%front list (%count-before 'drop-right list count))))

    (define (drop-right! list count)
      (%in-frame (%front! list (%count-before 'drop-right! list count))))

    ;;; Measuring, joining and zipping.

    (define (length+ list)
      (let ((ending (%ending list)))
        (cond ((pair? ending) #f)
              (else (%check-ending 'length+ 1 list ending) (length list)))))

    ;; `join` is `append` or `append!`. The last of the lists may be any object.
    (define (%join-reversed who join reversed position culprit expected)
      (if (null? reversed)
          '()
          (do ((rest (cdr reversed) (cdr rest))
               (result (car reversed) (join (car rest) result)))
              ((null? rest) result)
            (unless (list? (car rest))
              (%wrong-type who position (or culprit (car rest)) expected)))))

    (define (%concatenate who join lists)
      (%check who 1 lists list? "a list of lists")
      (%join-reversed who join (reverse lists) 1 lists "a list of lists"))

    (define (concatenate lists) (%in-frame (%concatenate 'concatenate append lists)))
    (define (concatenate! lists) (%in-frame (%concatenate 'concatenate! append! lists)))

    (define (append-reverse reversed tail)
      (%check 'append-reverse 1 reversed list? "a list")
      (%reverse-onto reversed tail))

    (define (append-reverse! reversed tail)
      (%check 'append-reverse! 1 reversed list? "a list")
      (reverse! reversed tail))

    ;; The lists of the first elements of `lists`, of their second elements and so on; last first.
    (define (%reversed-rows who position lists)
      (let loop ((rests lists) (rows '()))
        (let ((row (%firsts who position lists rests '())))
          (if row (loop (%rests rests) (cons row rows)) rows))))

    (define (zip list . others)
      (reverse! (%reversed-rows 'zip 1 (cons list others))))

    (define (%unzip who rows count)
      (%check who 1 rows list? "a list of lists")
      (apply values (map (lambda (index) (%column who rows index)) (iota count))))

    (define (%column who rows index)
      (map (lambda (row)
             (let loop ((rest row) (left index))
               (cond ((not (pair? rest)) (%wrong-type who 1 rows "a list of long enough lists"))
                     ((= left 0) (car rest))
                     (else (loop (cdr rest) (- left 1))))))
           rows))

    (define (unzip1 rows) (%in-frame (%unzip 'unzip1 rows 1)))
    (define (unzip2 rows) (%in-frame (%unzip 'unzip2 rows 2)))
    (define (unzip3 rows) (%in-frame (%unzip 'unzip3 rows 3)))
    (define (unzip4 rows) (%in-frame (%unzip 'unzip4 rows 4)))
    (define (unzip5 rows) (%in-frame (%unzip 'unzip5 rows 5)))

    ;;; Mapping.

    ;; Defines (name procedure list ...) as a loop that binds `result` to each value of the
    ;; procedure, and steps `state`. It gives `state` as soon as `done?` holds, or else `final`.
    (define-syntax define-scan
      (syntax-rules ()
        ((_ name result (state initial next) done? final)
         (define (name procedure list . others)
           (%check-procedure 'name 1 procedure)
           (if (null? others)
               (let loop ((rest list) (state initial))
                 (cond ((pair? rest)
                        (let ((result (procedure (car rest))))
                          (if done? state (loop (cdr rest) next))))
                       (else (%check-ending 'name 2 list rest) final)))
               (let ((lists (cons list others)))
                 (let loop ((rests lists) (state initial))
                   (let ((arguments (%firsts 'name 2 lists rests '())))
                     (if arguments
                         (let ((result (apply procedure arguments)))
                           (if done? state (loop (%rests rests) next)))
                         final)))))))))

    (define-scan count result (total 0 (if result (+ total 1) total)) #f total)

    (define-scan list-index result (index 0 (+ index 1)) result #f)

    (define-scan filter-map result (kept '() (if result (cons result kept) kept)) #f
      (reverse kept))

    (define-scan append-map result (parts '() (cons result parts)) #f
      (%join-reversed 'append-map append parts 0 #f "the procedure to return a list"))

    (define-scan append-map! result (parts '() (cons result parts)) #f
      (%join-reversed 'append-map! append! parts 0 #f "the procedure to return a list"))

    (define (map! procedure list . others)
      (%check-procedure 'map! 1 procedure)
      (let ((lists (cons list others)))
        (let loop ((rests lists))
          (let ((arguments (%firsts 'map! 2 lists rests '())))
            (cond (arguments
                   (set-car! (car rests) (apply procedure arguments))
                   (loop (%rests rests)))
                  (else list))))))

    ;;; Folding and unfolding.

    (define (fold-right combine seed list . others)
      (%check-procedure 'fold-right 1 combine)
      (cond ((null? others)
             (%check 'fold-right 3 list list? "a list")
             (do ((rest (reverse list) (cdr rest))
                  (result seed (combine (car rest) result)))
                 ((null? rest) result)))
            (else
             (%fold-rows combine seed (%reversed-rows 'fold-right 3 (cons list others))))))

    (define (%fold-rows combine seed rows)
      (fold (lambda (row result) (apply combine (append row (list result)))) seed rows))

    (define (reduce-right combine default list)
      (%check-procedure 'reduce-right 1 combine)
      (%check 'reduce-right 3 list list? "a list")
      (reduce combine default (reverse list)))

    ;; Folds over lists of tails. It moves on before each call, which may therefore change a cdr.
    (define (%fold-tails who position combine seed lists)
      (let loop ((rests lists) (result seed))
        (if (%firsts who position lists rests '())
            (let ((next (%rests rests)))
              (loop next (combine rests result)))
            result)))

    (define (pair-fold combine seed list . others)
      (%check-procedure 'pair-fold 1 combine)
      (%fold-tails 'pair-fold 3
                   (lambda (tails result) (apply combine (append tails (cons result '()))))
                   seed (cons list others)))

    (define (pair-fold-right combine seed list . others)
      (%check-procedure 'pair-fold-right 1 combine)
      (%fold-rows combine seed (%fold-tails 'pair-fold-right 3 cons '() (cons list others))))

    (define (pair-for-each procedure list . others)
      (%check-procedure 'pair-for-each 1 procedure)
      (%fold-tails 'pair-for-each 2 (lambda (tails nothing) (apply procedure tails) nothing)
                   (if #f #f) (cons list others)))

    (define (unfold stop? make-element next seed . optionals)
      (%let-optionals 'unfold 5 optionals ((make-tail (lambda (seed) '())))
        (%check-procedures 'unfold 1 stop? make-element next)
        (%check-procedure 'unfold 5 make-tail)
        (let loop ((seed seed) (reversed '()))
          (if (stop? seed)
              (%reverse-onto reversed (make-tail seed))
              (let ((element (make-element seed)))
                (loop (next seed) (cons element reversed)))))))

    (define (unfold-right stop? make-element next seed . optionals)
      (%let-optionals 'unfold-right 5 optionals ((tail '()))
        (%check-procedures 'unfold-right 1 stop? make-element next)
        (let loop ((seed seed) (result tail))
          (if (stop? seed)
              result
              (let ((element (make-element seed)))
                (loop (next seed) (cons element result)))))))

    ;;; Filtering.

    (define (remove unwanted? list)
      (%check-procedure 'remove 1 unwanted?)
      (%keep 'remove (element list) (not (unwanted? element))))

    (define (remove! unwanted? list)
      (%check-procedure 'remove! 1 unwanted?)
      (%keep! 'remove! (element list) (not (unwanted? element))))

    (define (%partition who test list)
      (%check-procedure who 1 test)
      (let loop ((rest list) (in '()) (out '()))
        (cond ((not (pair? rest))
               (%check-ending who 2 list rest)
               (values (reverse in) (reverse out)))
              ((test (car rest)) (loop (cdr rest) (cons (car rest) in) out))
              (else (loop (cdr rest) in (cons (car rest) out))))))

    (define (partition test list) (%in-frame (%partition 'partition test list)))
    (define (partition! test list) (%in-frame (%partition 'partition! test list)))

    ;;; Searching.

    ;; The first tail that starts with an element for which `test` holds, or else ().
    (define-syntax tail-where
      (syntax-rules ()
        ((_ who (element list) test)
         (let loop ((rest list))
           (cond ((not (pair? rest)) (%check-ending who 2 list rest) rest)
                 ((let ((element (car rest))) test) rest)
                 (else (loop (cdr rest))))))))

    (define (find test list)
      (%check-procedure 'find 1 test)
      (let ((tail (tail-where 'find (element list) (test element))))
        (and (pair? tail) (car tail))))

    (define (find-tail test list)
      (%check-procedure 'find-tail 1 test)
      (let ((tail (tail-where 'find-tail (element list) (test element))))
        (and (pair? tail) tail)))

    (define (drop-while test list)
      (%check-procedure 'drop-while 1 test)
      (tail-where 'drop-while (element list) (not (test element))))

    ;; Splits the list before the first element of which `test` gives `stop`, as a boolean.
    (define (%span who front test stop list)
      (%check-procedure who 1 test)
      (let loop ((rest list) (count 0))
        (cond ((and (pair? rest) (eq? stop (not (test (car rest)))))
               (loop (cdr rest) (+ count 1)))
              (else
               (unless (pair? rest) (%check-ending who 2 list rest))
               (values (front list count) rest)))))

    (define (span test list) (%in-frame (%span 'span %front test #f list)))
    (define (span! test list) (%in-frame (%span 'span! %front! test #f list)))
    (define (break test list) (%in-frame (%span 'break %front test #t list)))
    (define (break! test list) (%in-frame (%span 'break! %front! test #t list)))

    (define (take-while test list)
      (let-values (((front back) (%span 'take-while %front test #f list)))
        front))

    (define (take-while! test list)
      (let-values (((front back) (%span 'take-while! %front! test #f list)))
        front))

    ;; `join` is `and` or `or`. The last test is a tail call.
    (define-syntax define-quantifier
      (syntax-rules ()
        ((_ name join)
         (define (name test list . others)
           (%check-procedure 'name 1 test)
           (if (null? others)
               (let loop ((rest list))
                 (cond ((not (pair? rest)) (%check-ending 'name 2 list rest) (join))
                       ((null? (cdr rest)) (test (car rest)))
                       (else (join (test (car rest)) (loop (cdr rest))))))
               (let ((lists (cons list others)))
                 (let loop ((rests lists))
                   (let* ((arguments (%firsts 'name 2 lists rests '()))
                          (next (and arguments (%rests rests))))
                     (cond ((not arguments) (join))
                           ((memq '() next) (apply test arguments))
                           (else (join (apply test arguments) (loop next))))))))))))

    (define-quantifier any or)
    (define-quantifier every and)

    ;;; Association lists.

    (define (alist-cons key value alist)
      (cons (cons key value) alist))

    (define (alist-copy alist)
      (%check 'alist-copy 1 alist list? "a list")
      (map (lambda (entry) (if (pair? entry) (cons (car entry) (cdr entry)) entry)) alist))

    (define-syntax define-alist-deleter
      (syntax-rules ()
        ((_ name keep)
         (define (name key alist . optionals)
           (%let-optionals 'name 3 optionals ((same? equal?))
             (%check-procedure 'name 3 same?)
             (keep 'name (entry alist)
                   (if (pair? entry)
                       (not (same? key (car entry)))
                       (%wrong-type 'name 2 alist "a list of pairs"))))))))

    (define-alist-deleter alist-delete %keep)
    (define-alist-deleter alist-delete! %keep!)))
