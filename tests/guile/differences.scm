;; Where Sonde promises more than Guile, or something else; see docs/guile.md.
(define (show object) (write object) (newline))
(define (keys table) (hash-map->list (lambda (key value) key) table))

;; A walk goes from the oldest entry to the newest, and may change the table.
(define table (make-hash-table))
(for-each (lambda (key) (hashq-set! table key #t)) (list 'z (list 1) "a" 5))
(show (keys table)) ;=> (z (1) "a" 5)
(hash-clear! table)
(for-each (lambda (key) (hash-set! table key key)) (iota 50))
(hash-for-each (lambda (key value) (when (> value 2) (hash-remove! table key))) table)
(show (keys table)) ;=> (0 1 2)

;; Equal cycles hash alike.
(hash-set! table '#0=(1 2 . #0#) 'ring)
(show (hash-ref table '#1=(1 2 1 2 . #1#))) ;=> ring

;; The collector is precise, so a weak entry goes with its last reference.
(define kept (list 'kept))
(define (survivors make)
  (let ((table (make)))
    (fill! table)
    (gc)
    (hash-map->list list table)))
(define (fill! table)
  (hash-set! table kept 1)
  (hash-set! table (list 'key) 2)
  (hash-set! table 'old kept)
  (hash-set! table 'old (list 'value))
  (hash-set! table 'new kept))
(show (survivors make-weak-key-hash-table)) ;=> (((kept) 1) (old (value)) (new (kept)))
(show (survivors make-weak-value-hash-table)) ;=> (((kept) 1) ((key) 2) (new (kept)))
(show (survivors make-doubly-weak-hash-table)) ;=> (((kept) 1) (new (kept)))

;; sort! leaves a list's first pair first, and an error leaves the sequence as it was.
(define numbers (list 3 1 2))
(sort! numbers <)
(define mixed (vector 3 2 1 'a))
(false-if-exception (sort! mixed <))
(show (list numbers mixed)) ;=> ((1 2 3) #(3 2 1 a))

;; A thrown error is an error object, with its message filled in.
(show (guard (e (#t (list (error-object-message e) (error-object-irritants e) (file-error? e))))
        (scm-error 'system-error "load" "~a: ~s" '("gone" "x") '(2))))
;=> ("gone: \"x\"" () #t)
(show (catch 'misc-error (lambda () (error "no:" 1)) list)) ;=> (misc-error #f "no: ~S" (1) #f)

;; `format` has all its directives without an import, and needs no destination.
(show (format "~5,'0d ~,2e" 42 9.999)) ;=> "00042 1.00E+1"

(import (ice-9 pretty-print))
(pretty-print '#0=(a . #0#)) ;=> #0=(a . #0#)

(import (prefix (srfi 69) s:))
(define by-size (s:make-hash-table = (lambda (key) (exact (round key)))))
(s:hash-table-set! by-size 2 'two)
(show (s:hash-table-ref by-size 2.0)) ;=> two

;; A warning's control characters are escaped, and it goes wherever errors do.
(display (with-error-to-string (lambda () (warn "a\x1b;[31m" #\x7 '|b\n|))))
;=>
;=> ;;; WARNING (a\x1b;[31m \a b\n)

;; There is one locale and one encoding. A refusal leaves the file as it was.
(define (key-of thunk) (catch #t thunk (lambda (key . arguments) key)))
(define path (in-vicinity (getenv "TMPDIR") "kept"))
(with-output-to-file path (lambda () (display "kept")))
(show (list (key-of (lambda () (setlocale LC_ALL "xx_XX")))
            (key-of (lambda () (open-output-file path #:encoding "no-such")))
            (call-with-input-file path read)))
;=> (system-error misc-error kept)

;; `catch` does not see `exit`.
(catch #t (lambda () (exit 4)) list)
;status 4
