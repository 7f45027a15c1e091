;;; Making regular expressions; vm/builtins/guile/regexp.c compiles and matches them.

;; The flags have the values of the C library's.
(define regexp/basic 0)
(define regexp/extended 1)
(define regexp/icase 2)
(define regexp/newline 4)
(define regexp/notbol 1)
(define regexp/noteol 2)

;; `string-match` compiles its pattern at each call, which takes far longer than matching does. So
;; each slot here keeps the last (pattern flags . regexp) whose pattern hashes to it.
(define %recent-regexps (make-vector 251 #f))

(define (make-regexp pattern . flags)
  (%check 'make-regexp 1 pattern string? "a string")
  (%check-each 'make-regexp 2 flags (lambda (flag) (and (%count? flag) (< flag 8))) "a regexp flag")
  (let* ((bits (fold (lambda (flag bits)
                       (if (= flag regexp/basic)
                           (logand bits (lognot regexp/extended))
                           (logior bits flag)))
                     regexp/extended
                     flags))
         (slot (hash pattern (vector-length %recent-regexps)))
         (recent (vector-ref %recent-regexps slot)))
    (if (and recent (string=? (car recent) pattern) (= (cadr recent) bits))
        (cddr recent)
        (let* ((copy (string-copy pattern))
               (regexp (%regexp:make-regexp copy bits)))
          (vector-set! %recent-regexps slot (cons* copy bits regexp))
          regexp))))
