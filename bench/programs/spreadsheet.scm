;;; A spreadsheet: formulas parsed from text, and a savings plan recalculated after each edit.
;=> (42264237 55543045092)

;;; Formulas. A token is a number, a name or a character.

(define (tokenize text)
  (define (end-of-run start belongs?)
    (if (and (< start (string-length text)) (belongs? (string-ref text start)))
        (end-of-run (+ start 1) belongs?)
        start))
  (define (in-number? char) (or (char-numeric? char) (char=? char #\.)))
  (define (in-name? char) (or (char-alphabetic? char) (char-numeric? char)))
  (let loop ((position 0) (tokens '()))
    (let ((start (end-of-run position char-whitespace?)))
      (define (take-run belongs? convert)
        (let ((end (end-of-run start belongs?)))
          (loop end (cons (convert (substring text start end)) tokens))))
      (cond ((= start (string-length text)) (reverse tokens))
            ((in-number? (string-ref text start)) (take-run in-number? string->number))
            ((in-name? (string-ref text start)) (take-run in-name? string->symbol))
            (else (loop (+ start 1) (cons (string-ref text start) tokens)))))))

;; A formula is a number, a cell's name, or a list of an operator and its operands.
(define (parse-formula text)
  (define tokens (tokenize text))
  (define (next!)
    (let ((token (car tokens)))
      (set! tokens (cdr tokens))
      token))
  (define (accept! . choices)
    (and (pair? tokens) (memv (car tokens) choices) (next!)))
  (define (chain operand . operators)
    (let loop ((left (operand)))
      (let ((operator (apply accept! operators)))
        (if operator (loop (list operator left (operand))) left))))
  (define (comparison) (chain sum #\< #\>))
  (define (sum) (chain product #\+ #\-))
  (define (product) (chain primary #\* #\/))
  (define (arguments)
    (let ((argument (comparison)))
      (cons argument (if (eqv? (next!) #\,) (arguments) '()))))
  (define (primary)
    (let ((token (next!)))
      (cond ((eqv? token #\() (car (arguments)))
            ((accept! #\() (cons token (arguments)))
            ((accept! #\:) (cons 'range (names-between token (next!))))
            (else token))))
  (comparison))

(define (cell-name column row)
  (string->symbol (string-append column (number->string row))))

;; A range runs down one column.
(define (names-between top bottom)
  (define (row-of name)
    (let ((text (symbol->string name)))
      (string->number (substring text 1 (string-length text)))))
  (let ((column (substring (symbol->string top) 0 1)) (first-row (row-of top)))
    (do ((row (row-of bottom) (- row 1))
         (names '() (cons (cell-name column row) names)))
        ((< row first-row) names))))

(define (total numbers)
  (do ((numbers numbers (cdr numbers))
       (sum 0 (+ sum (car numbers))))
      ((null? numbers) sum)))

(define operations
  `((#\+ . ,+) (#\- . ,-) (#\* . ,*) (#\/ . ,/) (#\< . ,<) (#\> . ,>)
    (range . ,list)
    (MIN . ,min)
    (MAX . ,max)
    (SUM . ,total)
    (AVERAGE . ,(lambda (numbers) (/ (total numbers) (length numbers))))
    (ROUND . ,(lambda (number) (exact (round number))))))

;;; Cells. A value is computed on demand, and kept until a cell that it read is changed.

(define-record-type cell (make-cell formula value readers) cell?
  (formula cell-formula set-cell-formula!)
  (value cell-value set-cell-value!)
  (readers cell-readers set-cell-readers!))

(define (cell-at sheet name)
  (or (hashq-ref sheet name #f)
      (let ((cell (make-cell 0 'stale '())))
        (hashq-set! sheet name cell)
        cell)))

(define (invalidate! cell)
  (let ((readers (cell-readers cell)))
    (set-cell-value! cell 'stale)
    (set-cell-readers! cell '())
    (for-each invalidate! readers)))

(define (enter! sheet name text)
  (let ((cell (cell-at sheet name)))
    (set-cell-formula! cell (parse-formula text))
    (invalidate! cell)))

(define (current-value sheet cell)
  (when (eq? (cell-value cell) 'stale)
    (set-cell-value! cell (evaluate (cell-formula cell) sheet cell)))
  (cell-value cell))

(define (evaluate formula sheet reader)
  (define (value-of operand) (evaluate operand sheet reader))
  (cond ((number? formula) formula)
        ((symbol? formula)
         (let ((cell (cell-at sheet formula)))
           (unless (memq reader (cell-readers cell))
             (set-cell-readers! cell (cons reader (cell-readers cell))))
           (current-value sheet cell)))
        ((eq? (car formula) 'IF)
         (value-of (list-ref formula (if (value-of (cadr formula)) 2 3))))
        (else (apply (cdr (assv (car formula) operations)) (map value-of (cdr formula))))))

;;; The plan has a row for each month, in cents. In a template, @ is this row and ^ the one above.

(define (fill-down! sheet column template first-row last-row)
  (do ((row first-row (+ row 1)))
      ((> row last-row))
    (enter! sheet
            (cell-name column row)
            (apply string-append
                   (map (lambda (char)
                          (case char
                            ((#\@) (number->string row))
                            ((#\^) (number->string (- row 1)))
                            (else (string char))))
                        (string->list template))))))

(define (savings-plan)
  (let ((sheet (make-eq-table)))
    (for-each (lambda (entry) (enter! sheet (car entry) (cadr entry)))
              '((A0 "320000") (Growth "0.002") (Allowance "105000") (Rate "0.035")
                (Summary "ROUND(E240 + AVERAGE(E1:E240) - SUM(B1:B240) / 12)")))
    (for-each (lambda (entry) (fill-down! sheet (car entry) (cadr entry) 1 240))
              '(("A" "ROUND(A^ * (1 + Growth))")                           ; Pay.
                ("B" "ROUND(MAX(0, A@ - Allowance) * 22 / 100)")           ; Tax.
                ("C" "MIN(A@ * 3 / 4, 240000 + E^ / 200)")                 ; Spending.
                ("D" "IF(E^ > 0, E^ * Rate / 12, E^ * (Rate + 0.1) / 12)") ; Interest.
                ("E" "ROUND(E^ + A@ - B@ - C@ + D@)")))                    ; Balance.
    sheet))

(define (edit! sheet seed)
  (case (modulo seed 8)
    ((0) (enter! sheet 'Rate (string-append "0.0" (number->string (+ 10 (modulo seed 61))))))
    ((1) (enter! sheet 'Allowance (number->string (+ 90000 (modulo seed 30011)))))
    (else (let ((row (+ 1 (modulo seed 239))))
            (fill-down! sheet "C" (string-append "A@ / 2 + " (number->string (modulo seed 99991)))
                        row row)))))

(define edits 1400)

(define (main)
  (let ((sheet (savings-plan)))
    (let loop ((count 0) (seed 1979) (summaries '()))
      (cond ((= count edits) (list (car summaries) (total summaries)))
            (else (edit! sheet seed)
                  (loop (+ count 1)
                        (modulo (* seed 48271) 2147483647)
                        (cons (current-value sheet (cell-at sheet 'Summary)) summaries)))))))
