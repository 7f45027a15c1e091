(use-modules (ice-9 vlist) (srfi srfi-1))

(define (show . values) (write values) (newline))

(define squares (list->vlist (map (lambda (n) (* n n)) (iota 1000))))
(show (vlist-length squares) (vlist-ref squares 999) (vlist-fold + 0 squares)
      (vlist->list (vlist-take (vlist-filter odd? (vlist-drop squares 10)) 3))
      (vlist->list (vlist-append (vlist-cons 'a vlist-null) (vlist-take squares 2))))

(define names
  (fold (lambda (n table) (vhash-cons (number->string n) n table)) vlist-null (iota 5000)))
(define shadowed (vhash-cons "7" 'seven names))
(show (vhash-assoc "4321" names) (vhash-assoc "7" shadowed) (vhash-assoc "7" names)
      (vhash-fold* cons '() "7" shadowed) (vhash-assoc "7" (vhash-delete "7" shadowed))
      (vhash-assq 'b (alist->vhash '((a . 1) (b . 2)) hashq)))
(show (vlist-take squares 3) (vlist? squares) (vhash? squares) (vhash? names))
