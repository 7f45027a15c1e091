;;; What tests/unit/builtins.c passes to every built-in: a vector of (TEXT . THUNK).
;;; Any of the strings may be taken for a file's name, so none leads out of the current folder.
(import (sonde profile) (sonde hooks) (system foreign) (ice-9 streams) (srfi 14))

(define-syntax described
  (syntax-rules ()
    ((_ expression ...) (vector (cons (format #f "~s" 'expression) (lambda () expression)) ...))))

(define-record-type point (make-point x) point? (x point-x))

(define (circular . items)
  (set-cdr! (last-pair items) items)
  items)

(define (table)
  (let ((table (make-hash-table)))
    (hash-set! table 1 2)
    table))

(define (closed port)
  (close-port port)
  port)

(define (finished-frame)
  (define (subject) 1)
  (let* ((kept #f)
         (hook (attach-hook 'apply (lambda (frame) (set! kept frame)) #:only subject)))
    (subject)
    (detach-hook hook)
    kept))

(define frame (finished-frame))
(define profile (begin (call-with-profile list #:report? #f) (last-profile)))
(define deep (do ((i 0 (+ i 1)) (tree '() (list tree))) ((= i 100000) tree)))

(define arguments
  (described
   0 1 2 -1 64 256 55296 (expt 2 31) (expt 2 32) (- (expt 2 60) 1) (- (expt 2 60)) (expt 2 63)
   (- (expt 2 63)) (expt 10 40) 1/3 2.0 -0.0 1e308 +inf.0 +nan.0 1+2i
   #f #t (if #f #f) (eof-object) #\a #\x10ffff 'a 'little #:limit
   (string-copy "") (string-copy "abc") (string #\~ #\a #\nul #\x3bb) (make-string 5000 #\x)
   '() (list 1 2 3) (list #\a #\b) (list "a" "b") (list (cons 'a 1) (list 'b 2)) (cons 1 2)
   (cons* 1 2 3) (circular 1 2) (circular (cons 1 2)) deep
   (vector) (vector 1 2 3) (bytevector) (make-bytevector 16 255)
   (lambda any #f) (lambda any 1) (lambda any (values)) list (make-parameter 1)
   (make-point 1) point (table) (delay 1) (char-set #\a) (make-stream list 1) (values 1 2)
   (open-input-string "(a . b) c") (open-output-string) (open-input-bytevector (bytevector 255))
   (open-output-bytevector) (closed (open-input-string "")) (interaction-environment)
   (guard (error (#t error)) (car 1)) %null-pointer frame profile))
