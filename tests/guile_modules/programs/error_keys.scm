(use-modules (srfi srfi-1) (ice-9 stack-catch))

(define (show . values) (write values) (newline))

;; Programs tell errors apart by their keys, and by the first words of their messages.
(define (outcome thunk)
  (stack-catch #t thunk
               (lambda (key origin template . rest)
                 (list key (find (lambda (words) (string-contains template words))
                                 '("Wrong type" "out of range" "Wrong number of arguments"
                                   "Numerical overflow" "Unbound variable"))))))
(define-syntax-rule (show-outcomes form ...) (begin (show 'form (outcome (lambda () form))) ...))

(define closed (open-input-string "text"))
(close-port closed)
(show-outcomes (car 1) (vector-ref (vector) 1) (apply car '()) (/ 1 0) (floor/ 1 0.)
               (euclidean/ 1 0) no-such-name (read-char closed) (seek closed 0 SEEK_SET))

;; A list may end in #nil.
(define ended '(3 1 2 . #nil))
(show (list? ended) (length ended) (length #nil) (reverse ended) (append ended #nil '(4))
      (list->vector ended) (sort ended <) (memq 5 ended) (member 5 ended) (assq 5 '((1) . #nil))
      (assoc 5 '((1) . #nil)) (apply + ended) (map - ended) (list->string '(#\a . #nil))
      (delete 1 ended) (append! #nil (list 1)) (fold + 0 ended))
(show (do ((i 0 (+ i 1)) (sum 0 (+ sum (length ended) (apply + (reverse ended))))) ((= i 2000) sum)))

(show (map number->string '(1e-9 1024.5 4294967296.0 1e21) '(2 2 16 10)))

(show-outcomes (list-ref '(1) -1) (take-right '(1) -1) (make-hash-table -1) (list-ref '(1) 'a))
