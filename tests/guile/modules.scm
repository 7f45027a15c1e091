(add-to-load-path
 (let ((file (current-filename)))
   (substring file 0 (- (string-length file) (string-length ".scm")))))
(define (show . values) (write values) (newline))

(use-modules ((shop stock) #:select (count (add! . put!) twice)))
(show (twice (put! 2)) (count) (length '(1))) ;=> (hidden 4 1)

(use-modules ((shop stock) #:prefix s: #:hide (count))
             ((shop prices) #:renamer (symbol-prefix-proc 'p/)))
(show (s:tally) (s:length '()) (s:price) (s:worth) (p/price)) ;=> (4 replaced 3 12 3)
(show (p/report)) ;=> (((shop stock) 12))

;; Names in other modules.
(set! (@@ (shop stock) items) 10)
(show ((@ (shop stock) count)) ((@@ (shop stock) hidden))) ;=> (10 hidden)
(show ((@ (shop stock) twice) #f) ((@ (guile) car) '(1))) ;=> (hidden 1)
(show ((@ (shop till) total) 2)) ;=> (6)

;; Libraries and modules are imported either way.
(use-modules (shop till))
(import (prefix (shop prices) r7:))
(show (total 5) (r7:price)) ;=> (15 3)

(show (eval 'items (resolve-module '(shop stock))) (primitive-eval '(count))) ;=> (10 10)
(eval-when (expand load eval) (define early 1))
(eval-when (compile) (set! early 2))
(show early (module-name (current-module))) ;=> (1 (guile-user))

(show (map defined? '(early when unheard-of)) (module-ref (resolve-module '(shop stock)) 'items)
      (module-ref (current-module) 'items 'none)) ;=> ((#t #t #f) 10 none)
(load-from-path "shop/note") ;=> (loaded (guile-user))

(include-from-path "shop/note.scm") ;=> (loaded (guile-user))

(use-modules (shop prices))
(show (cond-expand (prices 'provided) (else 'absent))) ;=> (provided)

;; The rest of the file belongs to the module.
(define-module (script) #:autoload (shop prices) (price))
(define early 'own)
(write (list (eval 'early (current-module)) (price) (@@ (guile-user) early)))
(newline)
;=> (own 3 1)

;; Reaching into a built-in library finds its exports, and none of Sonde's unchecked procedures.
(define (outcome form)
  (catch #t (lambda () (eval form (current-module))) (lambda (key . arguments) key)))
(write (map outcome '(((@@ (srfi srfi-1) first) '(1))
                      ((@@ (srfi srfi-1) %record-field) 1 2)
                      (eval '(%record-field 1 2) (resolve-module '(scheme base)))
                      (module-ref (resolve-module '(scheme base)) '%record-field))))
(newline) ;=> (1 unbound-variable unbound-variable unbound-variable)

;; Each module and each interface is one object, however it is reached.
(let ((script (current-module)))
  (gc)
  (write (list (eq? script (current-module))
               (eq? script (resolve-module '(script)))
               (eq? script (interaction-environment))
               (eq? (resolve-module '(srfi srfi-1)) (resolve-module '(srfi srfi-1)))
               (eq? (resolve-module '(guile)) (resolve-module '(guile)))
               (eq? (resolve-interface '(shop stock))
                    (module-public-interface (resolve-module '(shop stock))))
               (eq? (resolve-interface '(shop stock)) (resolve-module '(shop stock))))))
(newline) ;=> (#t #t #t #t #t #t #f)
