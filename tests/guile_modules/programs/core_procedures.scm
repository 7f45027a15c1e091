;; Small procedures of Guile's core, and the modules that it backs with C.
(use-modules (srfi srfi-60) (ice-9 weak-vector) (ice-9 unicode) (ice-9 atomic) (system foreign)
             (system foreign-library) (rnrs bytevectors))
(require-extension (srfi 1))

(define-syntax-rule (show expression ...)
  (begin (begin (write (catch #t (lambda () expression) (lambda (key . _) key))) (newline)) ...))

(define (codes text) (map char->integer (string->list text)))
(define (both thunk) (call-with-values thunk list))

(show (map log2-binary-factors '(0 12 -8)) (copy-bit 70 1 #t) (rotate-bit-field #b0110 1 1 4)
      (reverse-bit-field #b101001 2 4) (integer->list 6) (integer->list -2 4)
      (list->integer '(#t #f)) (booleans->integer #t #t #f) (bit-count 7) (bitwise-if 3 1 8))

(define kept (list 1))
(define weak (weak-vector kept 2 'three))
(weak-vector-set! weak 1 "two")
(define box (make-atomic-box 1))
(show (weak-vector-ref weak 0) (weak-vector? weak) (weak-vector? #(1)) (weak-vector-ref weak 3)
      (make-weak-vector 2 0) (atomic-box-swap! box 2) (atomic-box-compare-and-swap! box 1 3)
      (atomic-box-compare-and-swap! box 2 4) (atomic-box-ref box))

(show (char->formal-name #\x3bb) (char->formal-name #\nul) (formal-name->char "DIGIT ONE")
      (formal-name->char "NO SUCH") (map char-general-category '(#\A #\1 #\space #\x301))
      (char->integer (char-titlecase #\x1c6)) (codes (string-normalize-nfd "\xe9"))
      (codes (string-normalize-nfc "e\u0301")) (string-normalize-nfkc "\ufb01")
      (string-length (string-normalize-nfkd "\ufdfa")) (string-normalize-nfc "")
      (string-utf8-length "\u03bbx") (map string-bytes-per-char '("\xe9" "\u03bb"))
      (string-capitalize! (string-copy "one two")) (substring/copy "abc" 1) (char-is-both? #\a)
      (string-ci->symbol "Ab") (keyword-like-symbol->keyword ':a))

(show (map (lambda (x y) (both (lambda () (centered/ x y)))) '(123 5 -5 5 -5 2.5) '(10 2 2 -2 -2 1))
      (map round-ash '(5 7 -5 1 3 -4 2) '(-1 -1 -1 3 -100 -3 -2)))

(define fluid (make-fluid 'outer))
(show (with-fluids ((fluid 1))
        (with-fluids ((fluid 2)) (map (lambda (depth) (fluid-ref* fluid depth)) '(0 1 2))))
      (map fluid-thread-local? (list fluid (make-thread-local-fluid 1)))
      ((parameter-converter (make-parameter 1 -)) 2)
      (call-with-prompt 'tag (lambda () (abort-to-prompt* 'tag '(1 2))) (lambda (k . rest) rest))
      (with-continuation-barrier (lambda () 1))
      (with-error-to-port (%make-void-port "w")
        (lambda () (with-continuation-barrier (lambda () (error "stopped")))))
      (begin (provide 'mine) (map provided? '(mine regex nothing))) (first '(1))
      (kw-arg-ref '(#:a 1 #:b 2) #:b) (cons-source kept 1 2) (begin-deprecated 1)
      (let ((items (vector 4 3 2 1))) (restricted-vector-sort! items < 1 3) items))

(show (parse-path "a::b" '("c")) (parse-path #f) (search-path '("none" ".") "arrays" '(".x" ".scm"))
      (search-path '(".") "arrays.scm") (search-path '(".") "arrays") (file-name-separator? #\/)
      (gettext "text") (ngettext "one" "many" 2) (textdomain "ours") (bindtextdomain "ours" "/none")
      (lib->cyg "a/libb") (pointer->bytevector (bytevector->pointer #s16(1 -2)) 2 0 's16))

(show (strptime "%Y-%m-%d" "2020-02-30 x") (strptime "%Y" "x") (localtime 0 "EST5")
      (let ((time (gmtime 0))) (set-tm:mday time 33) (mktime time "UTC"))
      (exact-integer? (tms:utime (times))))

;; Inside an expression, an import happens when it is reached.
(define (available? name)
  (catch #t (lambda () (if name (import (srfi srfi-11)) (import (no such))) #t) (const #f)))
(show (available? #t) (available? #f) (u64vector-ref (f64vector -nan.0) 0))

(define (printed thunk) (with-output-to-string thunk))
(show (printed (lambda ()
                 (call-with-blocked-asyncs
                  (lambda ()
                    (system-async-mark (lambda () (display 'async)))
                    (display 'blocked)))
                 (display 'after)))
      (call-with-unblocked-asyncs list)
      (printed (lambda () (display-error #f (current-output-port) "who" "~A ~S" '("a" "b") #f)))
      (begin (set-program-arguments (list "a" "b")) (gc) (command-line)))

;; Syntax is `equal?` by its parts, and what a template introduces is where its macro was used.
(define-syntax alike?
  (lambda (form)
    (syntax-case form ()
      ((_ a b) (list (datum->syntax #'here 'quote) (equal? #'a #'b))))))
(define-syntax-rule (beside-own name) (alike? name x))
(define-syntax-rule (line) (assq-ref (current-source-location) 'line))
(define big (endianness big))
(show (alike? x x) (alike? x y) (alike? x (x)) (beside-own x) (line) big)

(use-modules ((open_module) #:select (earlier later later-macro)))
(show earlier (later) (later-macro))
