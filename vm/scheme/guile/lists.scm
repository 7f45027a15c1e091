;;; The procedures on lists and association lists that Guile adds to R7RS.

(define (and-map procedure list)
  (%check 'and-map 2 list list? "a list")
  (do ((rest list (cdr rest))
       (result #t (procedure (car rest))))
      ((or (not result) (null? rest)) result)))

(define (or-map procedure list)
  (%check 'or-map 2 list list? "a list")
  (do ((rest list (cdr rest))
       (result #f (procedure (car rest))))
      ((or result (null? rest)) result)))

(define (list-head list count)
  (%check-count 'list-head 2 count)
  (let take ((rest list) (left count) (taken '()))
    (cond ((= left 0) (%reverse-onto taken '()))
          ((pair? rest) (take (cdr rest) (- left 1) (cons (car rest) taken)))
          (else
           (%wrong-type 'list-head 1 list
                        (string-append "a list of at least " (number->string count)
                                       " elements"))))))

;; SRFI 1 gives this name to another procedure.
(define (list-index list object)
  (%check 'list-index 1 list list? "a list")
  (let ((tail (memq object list)))
    (and tail (- (length list) (length tail)))))

(define list-cdr-ref (%renamed 'list-cdr-ref list-tail))

(define (list-cdr-set! list index tail)
  (set-cdr! (list-tail list index) tail)
  tail)

(define (%without who same? item list)
  (%check who 2 list list? "a list")
  (filter (lambda (element) (not (same? element item))) list))

(define (%without! who same? item list)
  (%check who 2 list list? "a list")
  (filter! (lambda (element) (not (same? element item))) list))

;; Unlinks the first element of the list that `found?`.
(define (%without-first! found? list)
  (cond ((not (pair? list)) list)
        ((found? (car list)) (cdr list))
        (else
         (let search ((before list))
           (cond ((not (pair? (cdr before))) list)
                 ((found? (cadr before))
                  (set-cdr! before (cddr before))
                  list)
                 (else (search (cdr before))))))))

(define (delq item list) (%without 'delq eq? item list))
(define (delv item list) (%without 'delv eqv? item list))
(define (delq! item list) (%without! 'delq! eq? item list))
(define (delv! item list) (%without! 'delv! eqv? item list))
(define (delq1! item list) (%without-first! (lambda (element) (eq? element item)) list))
(define (delv1! item list) (%without-first! (lambda (element) (eqv? element item)) list))
(define (delete1! item list) (%without-first! (lambda (element) (equal? element item)) list))

;;; Association lists. As in Guile, whatever is not a pair is passed over.

(define (acons key value alist)
  (cons (cons key value) alist))

(define (%alist? object)
  (%list-of? pair? object))

(define-syntax %sloppy-search
  (syntax-rules ()
    ((_ same? key alist)
     (let search ((rest alist))
       (cond ((not (pair? rest)) #f)
             ((and (pair? (car rest)) (same? (car (car rest)) key)) (car rest))
             (else (search (cdr rest))))))))

(define (sloppy-assq key alist) (%sloppy-search eq? key alist))
(define (sloppy-assv key alist) (%sloppy-search eqv? key alist))
(define (sloppy-assoc key alist)
  (if (symbol? key) (%sloppy-search eq? key alist) (%sloppy-search equal? key alist)))

(define (%entry-value entry)
  (and entry (cdr entry)))

(define (assq-ref alist key) (%entry-value (sloppy-assq key alist)))
(define (assv-ref alist key) (%entry-value (sloppy-assv key alist)))
(define (assoc-ref alist key) (%entry-value (sloppy-assoc key alist)))

(define (%set-entry! entry alist key value)
  (cond (entry (set-cdr! entry value)
               alist)
        (else (acons key value alist))))

(define (assq-set! alist key value) (%set-entry! (sloppy-assq key alist) alist key value))
(define (assv-set! alist key value) (%set-entry! (sloppy-assv key alist) alist key value))
(define (assoc-set! alist key value) (%set-entry! (sloppy-assoc key alist) alist key value))

(define (%remove-entry! entry alist)
  (if entry (delq1! entry alist) alist))

(define (assq-remove! alist key) (%remove-entry! (sloppy-assq key alist) alist))
(define (assv-remove! alist key) (%remove-entry! (sloppy-assv key alist) alist))
(define (assoc-remove! alist key) (%remove-entry! (sloppy-assoc key alist) alist))

;; The item after the keyword in a list, or #f.
(define (kw-arg-ref items keyword)
  (let ((tail (member keyword items)))
    (and tail (pair? (cdr tail)) (cadr tail))))

;; A new pair that has the source properties of another.
(define (cons-source original first rest)
  (let ((pair (cons first rest)))
    (set-source-properties! pair (source-properties original))
    pair))

(define (copy-tree tree)
  (cond ((pair? tree) (cons (copy-tree (car tree)) (copy-tree (cdr tree))))
        ((vector? tree) (vector-map copy-tree tree))
        (else tree)))
