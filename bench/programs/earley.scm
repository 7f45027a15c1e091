;;; A chart parser: Earley's algorithm counts the readings of ambiguous English sentences.
;=> (80584 637 12465141979629205048)

(define english
  '((sentence (subject predicate) (sentence conjunction sentence))
    (subject (noun-phrase))
    (noun-phrase (name) (article nominal) (noun-phrase place) (noun-phrase pronoun predicate)
                 (noun-phrase conjunction noun-phrase))
    (nominal (noun) (adjective nominal) (noun nominal))
    (predicate (verb) (verb noun-phrase) (predicate place) (adverb predicate))
    (place (preposition noun-phrase))))

(define lexicon
  '((name "alice" "bruno" "carmen")
    (article "the" "a" "every")
    (noun "duck" "saw" "telescope" "garden" "watch" "light" "boat" "river")
    (adjective "old" "light" "green" "quiet")
    (verb "saw" "duck" "watch" "painted" "found" "light")
    (adverb "often" "never")
    (preposition "with" "in" "near" "behind")
    (pronoun "that" "which")
    (conjunction "and" "or")))

(define (expansions category)
  (cond ((assq category english) => cdr)
        (else '())))

(define (parts-of-speech word)
  (let loop ((entries lexicon))
    (cond ((null? entries) '())
          ((member word (cdar entries)) (cons (caar entries) (loop (cdr entries))))
          (else (loop (cdr entries))))))

;;; The chart has a column for each gap between words. No rule of the grammar may be empty.

;; An item is a rule that is matched from the column `origin`, and still `needs` a tail of its
;; body. Each of its derivations pairs the item before it with the item or word that advanced it.
(define-record-type item (make-item category needs origin derivations readings) item?
  (category item-category)
  (needs item-needs)
  (origin item-origin)
  (derivations item-derivations set-item-derivations!)
  (readings item-readings set-item-readings!))

(define-record-type column (make-column waiting advanced) column?
  (waiting column-waiting)    ; From a category to the items that need it next.
  (advanced column-advanced)) ; From an origin to the items that began there.

(define (new-column) (make-column (make-eq-table) (make-eq-table)))
(define (waiting-for category column) (hashq-ref (column-waiting column) category '()))
(define (begun-at origin column) (hashq-ref (column-advanced column) origin '()))

(define (first-that wanted? items)
  (cond ((null? items) #f)
        ((wanted? (car items)) (car items))
        (else (first-that wanted? (cdr items)))))

(define (predict! category column)
  (for-each (lambda (body) (enter! (make-item category body column '() 1) column))
            (expansions category)))

(define (enter! item column)
  (if (null? (item-needs item))
      (complete! (item-category item) item (item-origin item) column)
      (let* ((next (car (item-needs item)))
             (others (waiting-for next column)))
        (hashq-set! (column-waiting column) next (cons item others))
        (when (null? others) (predict! next column)))))

;; `child` is a `category` that reaches from `origin` to `column`.
(define (complete! category child origin column)
  (for-each (lambda (parent) (advance! parent child column))
            (waiting-for category origin)))

(define (advance! parent child column)
  (let ((category (item-category parent))
        (needs (cdr (item-needs parent)))
        (origin (item-origin parent))
        (derivation (cons parent child)))
    (define (same? item)
      (and (eq? (item-category item) category) (equal? (item-needs item) needs)))
    (cond ((first-that same? (begun-at origin column))
           => (lambda (item)
                (set-item-derivations! item (cons derivation (item-derivations item)))))
          (else
           (let ((item (make-item category needs origin (list derivation) #f)))
             (hashq-set! (column-advanced column) origin (cons item (begun-at origin column)))
             (enter! item column))))))

(define (scan word previous)
  (let ((column (new-column)))
    (for-each (lambda (category) (complete! category word previous column))
              (parts-of-speech word))
    column))

;; The item that covers all the words, or #f if they are not a sentence.
(define (parse words)
  (let ((start (new-column)))
    (enter! (make-item 'utterance '(sentence) start '() 1) start)
    (do ((words words (cdr words))
         (column start (scan (car words) column)))
        ((null? words)
         (first-that (lambda (item) (eq? (item-category item) 'utterance))
                     (begun-at start column))))))

(define (readings node)
  (cond ((string? node) 1)
        ((item-readings node))
        (else
         (let ((total (apply + (map (lambda (way) (* (readings (car way)) (readings (cdr way))))
                                    (item-derivations node)))))
           (set-item-readings! node total)
           total))))

;;; Sentences to parse come from the same grammar.

(define (random-source seed)
  (lambda (choices)
    (set! seed (modulo (* seed 48271) 2147483647))
    (list-ref choices (modulo seed (length choices)))))

;; Once `depth` is spent, each category takes its first expansion, which is never recursive.
(define (compose-phrase categories depth pick)
  (if (null? categories)
      '()
      (let* ((category (car categories))
             (bodies (expansions category))
             (words (cond ((null? bodies) (list (pick (cdr (assq category lexicon)))))
                          ((<= depth 0) (compose-phrase (car bodies) 0 pick))
                          (else (compose-phrase (pick bodies) (- depth 1) pick)))))
        (append words (compose-phrase (cdr categories) depth pick)))))

(define sentences 3000)

;; Gives the number of words, of sentences that still parse without their last word, and the most
;; readings of any sentence.
(define (main)
  (let ((pick (random-source 1970)))
    (let loop ((count 0) (total 0) (survivors 0) (most 0))
      (if (= count sentences)
          (list total survivors most)
          (let ((words (compose-phrase '(sentence) 6 pick)))
            (loop (+ count 1)
                  (+ total (length words))
                  (if (parse (reverse (cdr (reverse words)))) (+ survivors 1) survivors)
                  (max most (readings (parse words)))))))))
