;;; Relations: queries about a lending library are planned, compiled to closures, and run.
;=> ((144 506) (100 2940) (72 899) (56 "Throcor") (50 4) (7 984))

(define (keep wanted? items)
  (let loop ((items items) (kept '()))
    (cond ((null? items) (reverse kept))
          ((wanted? (car items)) (loop (cdr items) (cons (car items) kept)))
          (else (loop (cdr items) kept)))))

(define (any? wanted? items) (and (pair? items) (or (wanted? (car items))
                                                    (any? wanted? (cdr items)))))
(define (every? wanted? items) (not (any? (lambda (item) (not (wanted? item))) items)))

(define (take-at-most count items)
  (if (or (= count 0) (null? items)) '() (cons (car items) (take-at-most (- count 1) (cdr items)))))

;; A row is a list of values. A relation's `scan` calls a procedure with each row in turn.
(define-record-type relation
  (make-relation columns scan)
  relation?
  (columns relation-columns)
  (scan relation-scan))

(define (stored columns rows) (make-relation columns (lambda (emit) (for-each emit rows))))
(define (scan relation emit) ((relation-scan relation) emit))

(define (relation-rows relation)
  (let ((rows '()))
    (scan relation (lambda (row) (set! rows (cons row rows))))
    (reverse rows)))

;; An expression is compiled to a procedure of a row.

(define (before? a b)
  (cond ((number? a) (< a b))
        ((string? a) (string<? a b))
        (else (string<? (symbol->string a) (symbol->string b)))))

(define (like? text pattern)
  (let try ((at 0) (pattern (string->list pattern)))
    (cond ((null? pattern) (= at (string-length text)))
          ((char=? (car pattern) #\%)
           (or (try at (cdr pattern)) (and (< at (string-length text)) (try (+ at 1) pattern))))
          (else (and (< at (string-length text))
                     (char-ci=? (string-ref text at) (car pattern))
                     (try (+ at 1) (cdr pattern)))))))

(define operators
  `((= . ,equal?) (< . ,before?) (> . ,(lambda (a b) (before? b a))) (+ . ,+) (- . ,-) (* . ,*)
    (div . ,quotient) (not . ,not) (like . ,like?) (in . ,member)
    (initial . ,(lambda (text) (substring text 0 1)))))

(define (compile-expression form columns)
  (define (operands) (compile-all (cdr form) columns))
  (cond ((symbol? form)
         (let ((index (- (length columns) (length (memq form columns)))))
           (lambda (row) (list-ref row index))))
        ((not (pair? form)) (lambda (row) form))
        (else
         (case (car form)
           ((quote) (let ((datum (cadr form))) (lambda (row) datum)))
           ((and) (let ((tests (operands)))
                    (lambda (row) (every? (lambda (test) (test row)) tests))))
           ((or) (let ((tests (operands)))
                   (lambda (row) (any? (lambda (test) (test row)) tests))))
           (else
            (let ((operator (cdr (assq (car form) operators))))
              (apply (case (length (cdr form))
                       ((1) (lambda (a) (lambda (row) (operator (a row)))))
                       (else (lambda (a b) (lambda (row) (operator (a row) (b row))))))
                     (operands))))))))

(define (compile-all forms columns) (map (lambda (form) (compile-expression form columns)) forms))

(define (compile-tuple forms columns)
  (let ((parts (compile-all forms columns)))
    (lambda (row) (map (lambda (part) (part row)) parts))))

(define (covered? form columns)
  (cond ((symbol? form) (memq form columns))
        ((and (pair? form) (not (eq? (car form) 'quote)))
         (every? (lambda (part) (covered? part columns)) (cdr form)))
        (else #t)))

;; Each operator of the algebra makes a relation from others.

(define (restrict relation conditions)
  (if (null? conditions)
      relation
      (let ((wanted? (compile-expression `(and ,@conditions) (relation-columns relation))))
        (make-relation (relation-columns relation)
                       (lambda (emit)
                         (scan relation (lambda (row) (when (wanted? row) (emit row)))))))))

(define (project relation outputs)
  (let ((shape (compile-tuple (map (lambda (output) (if (pair? output) (cadr output) output))
                                   outputs)
                              (relation-columns relation))))
    (make-relation (map (lambda (output) (if (pair? output) (car output) output)) outputs)
                   (lambda (emit) (scan relation (lambda (row) (emit (shape row))))))))

(define (shared-columns left right)
  (keep (lambda (name) (memq name (relation-columns right))) (relation-columns left)))

;; A join pairs the rows that agree in every column that the two relations share.
(define (join left right)
  (let* ((shared (shared-columns left right))
         (left-key (compile-tuple shared (relation-columns left)))
         (right-key (compile-tuple shared (relation-columns right))))
    (make-relation
     (append (relation-columns right) (relation-columns left))
     (lambda (emit)
       (let ((index (make-equal-table)))
         (scan right (lambda (row)
                       (let ((key (right-key row)))
                         (hash-set! index key (cons row (hash-ref index key '()))))))
         (scan left (lambda (row)
                      (for-each (lambda (other) (emit (append other row)))
                                (hash-ref index (left-key row) '())))))))))

(define aggregates
  `((count 0 ,(lambda (value total) (+ total 1)))
    (sum 0 ,+)
    (max #f ,(lambda (value best) (if (and best (before? value best)) best value)))))

;; A summary is (name aggregate expression). Groups come out in the order of their first rows.
(define (group relation keys summaries)
  (let* ((columns (relation-columns relation))
         (key-of (compile-tuple keys columns))
         (inputs-of (compile-tuple (map (lambda (summary) (list-ref summary 2)) summaries) columns))
         (kinds (map (lambda (summary) (cdr (assq (cadr summary) aggregates))) summaries))
         (steps (map cadr kinds)))
    (make-relation
     (append keys (map car summaries))
     (lambda (emit)
       (let ((groups (make-equal-table)) (seen '()))
         (scan relation
               (lambda (row)
                 (let* ((key (key-of row)) (totals (hash-ref groups key #f)))
                   (unless totals (set! seen (cons key seen)))
                   (hash-set! groups key (map (lambda (step input total) (step input total))
                                              steps (inputs-of row) (or totals (map car kinds)))))))
         (for-each (lambda (key) (emit (append key (hash-ref groups key #f)))) (reverse seen)))))))

(define (order relation terms)
  (define (add-term term otherwise)
    (let ((value-of (compile-expression (cadr term) (relation-columns relation)))
          (rising? (eq? (car term) 'up)))
      (lambda (a b)
        (let ((x (value-of a)) (y (value-of b)))
          (cond ((before? x y) rising?) ((before? y x) (not rising?)) (else (otherwise a b)))))))
  (stored (relation-columns relation)
          (stable-sort (relation-rows relation)
                       (let build ((terms terms))
                         (if (null? terms)
                             (lambda (a b) #f)
                             (add-term (car terms) (build (cdr terms))))))))

;; The planner applies each condition as early as it can, and joins relations that share columns.
(define (plan-joins sources conditions)
  (define (applicable relation conditions)
    (keep (lambda (form) (covered? form (relation-columns relation))) conditions))
  (define (except these all) (keep (lambda (item) (not (memq item these))) all))
  (let loop ((plan (car sources)) (sources (cdr sources)) (conditions conditions))
    (let* ((ready (applicable plan conditions))
           (plan (restrict plan ready))
           (pending (except ready conditions)))
      (if (null? sources)
          plan
          (let* ((related (keep (lambda (source) (pair? (shared-columns plan source))) sources))
                 (next (car (if (pair? related) related sources)))
                 (local (applicable next pending)))
            (loop (join plan (restrict next local))
                  (except (list next) sources)
                  (except local pending)))))))

(define (plan-query query database)
  (define (source form) (if (symbol? form) (cdr (assq form database)) (plan-query form database)))
  (let loop ((plan (plan-joins (map source (cdr (assq 'from query)))
                               (cond ((assq 'where query) => cdr) (else '()))))
             (clauses query))
    (if (null? clauses)
        plan
        (let ((arguments (cdar clauses)))
          (loop (case (caar clauses)
                  ((from where) plan)
                  ((select) (project plan arguments))
                  ((group) (group plan (car arguments) (cdr arguments)))
                  ((having) (restrict plan arguments))
                  ((order) (order plan arguments))
                  ((limit) (stored (relation-columns plan)
                                   (take-at-most (car arguments) (relation-rows plan)))))
                (cdr clauses))))))

(define (invent-database loans)
  (define seed 2024)
  (define (roll sides) (set! seed (modulo (* seed 16807) 2147483647)) (modulo seed sides))
  (define (pick . items) (list-ref items (roll (length items))))
  (define (syllable) (pick "an" "bel" "cor" "da" "el" "fin" "gar" "is" "lo" "mar" "ne" "ro" "son"))
  (define (word)
    (let* ((start (pick "Al" "Br" "Ch" "Dr" "Ev" "Fl" "Gr" "Th")) (middle (syllable)))
      (string-append start middle (syllable))))
  (define (town) (pick 'ashby 'barton 'colne 'dalby 'epping 'frome 'goole))
  (define (table count columns . makers)
    (define (fields makers)
      (if (null? makers) '() (let ((value ((car makers)))) (cons value (fields (cdr makers))))))
    (do ((id (- count 1) (- id 1)) (rows '() (cons (cons id (fields makers)) rows)))
        ((< id 0) (stored columns rows))))
  (define (between low high) (lambda () (+ low (roll (- high low)))))
  (let* ((authors (table 300 '(author surname born) word (between 1780 1990)))
         (books (table 2500 '(book title author genre pages) word (between 0 300)
                       (lambda () (pick 'crime 'history 'poetry 'romance 'science 'travel))
                       (between 60 900)))
         (readers (table 1500 '(reader name home age) word town (between 8 90)))
         (lendings (table loans '(loan book reader branch day days) (between 0 2500)
                          (between 0 1500) town (between 0 360) (between 1 40))))
    `((authors . ,authors) (books . ,books) (readers . ,readers) (loans . ,lendings))))

(define reports
  '(((from loans authors books) (where (< born 1900) (in genre '(crime travel)))
     (group (surname) (lent count loan)) (order (down lent) (up surname)))
    ((from loans readers) (where (> days 28) (not (= home branch)))
     (group (reader name) (fine sum (* 15 (- days 28)))) (having (> fine 200))
     (order (down fine) (up name)) (limit 100))
    ((from loans books) (select genre pages (month (div day 30)))
     (group (month genre) (volume sum pages) (longest max pages)) (order (down volume)))
    ((from loans books readers) (where (or (like title "%mar%") (like name "th%son")) (< age 40))
     (select (letter (initial title)) home name) (group (letter home) (last max name))
     (order (up home) (down letter)))
    ((from ((from loans) (where (< day 90)) (select book (one reader)))
           ((from loans) (where (< day 90)) (select book (other reader))))
     (where (< one other)) (group (one other) (both count book))
     (order (down both) (up one) (up other)) (limit 50))
    ((from ((from loans) (group (book) (out sum days))) books
           ((from books) (group (genre) (pages max pages))))
     (select genre title out) (order (up genre) (up title)))))

;; The answer has the number of rows in each report, and the last value of its first row.
(define (main)
  (let ((database (invent-database 100000)))
    (map (lambda (query)
           (let ((rows (relation-rows (plan-query query database))))
             (list (length rows) (car (reverse (car rows))))))
         reports)))
