(use-modules (ice-9 pretty-print))

(define code
  '(define (tree-insert tree key value)
     (let loop ((node tree) (path '()))
       (cond ((null? node) (rebuild path (make-node key value '() '())))
             ((string<? key (node-key node)) (loop (node-left node) `((left . ,node) ,@path)))
             (else (case (compare key node) ((same) tree) (else (error "unordered" #\a 1.5))))))))

(pretty-print code)
(pretty-print code #:width 40 #:per-line-prefix ";; ")
(pretty-print (list->vector (iota 40)) #:width 30)
(pretty-print '("text" #\c #:key) #:display? #t)
(setlocale LC_ALL "")
(for-each (lambda (object) (truncated-print object #:width 24) (newline))
          (list code (iota 50) (make-string 60 #\x) (make-vector 30 'a) 'short))
