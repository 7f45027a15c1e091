;;; What the interpreter or native code does in place gives what the built-in's C function gives,
;;; whichever kind of operand it has met before.
;modes default off eager

(define (outcome thunk)
  (guard (e (#t (error-object-message e))) (thunk)))

(define (results procedure arguments)
  (call-with-values (lambda () (apply procedure arguments)) list))

(define numbers
  (list 0 1 -1 7 -7 1152921504606846975 -1152921504606846976 1152921504606846976
        0.0 -0.0 0.5 -0.5 1.5 2.5 -3.0 1e18 1152921504606846976.0 -1152921504606846976.0 1e300
        1e-300 +inf.0 +nan.0 1/2 2+3i))
(define others (list #t #f '() '(1) '((1) 2) 'a #\a "ab" (vector 1 2) (bytevector 3 4) car))
(define compared 0)

(define (check! name usual operand-lists . constants)
  (let* ((parameters (list-head '(a b) (length usual)))
         (in-place (eval `(lambda ,parameters
                            (call-with-values (lambda () (,name ,@parameters ,@constants)) list))
                         (interaction-environment)))
         (built-in (eval name (interaction-environment))))
    (for-each (lambda (operands)
                (do ((i 0 (+ i 1))) ((= i (if (eq? operands (car operand-lists)) 300 1)))
                  (apply in-place usual))
                (set! compared (+ compared 1))
                (unless (equal? (outcome (lambda () (apply in-place operands)))
                                (outcome (lambda () (results built-in `(,@operands ,@constants)))))
                  (write (list name operands constants))
                  (newline)))
              operand-lists)))

(define singles (map list (append numbers others)))
(define (pairs lefts rights)
  (apply append (map (lambda (a) (map (lambda (b) (list a b)) rights)) lefts)))

;; A procedure of its own for each operand, since one that has guessed wrong guesses no more.
(for-each (lambda (name)
            (for-each (lambda (operands) (check! name '(2.0) (list operands))) singles)
            (check! name '(2) singles))
          '(exact floor ceiling round truncate))
(for-each (lambda (name) (check! name '(2) singles))
          '(number? exact-integer? boolean? integer? rational? real? exact? inexact? lognot zero?
            symbol? vector?))
(for-each (lambda (name) (check! name '(((1) 2)) singles)) '(caar cadr cdar cddr))
(for-each (lambda (bits) (check! 'ash '(1) singles bits)) '(0 1 31 59 60 -1 -3 -59 -64))
(for-each (lambda (name) (check! name '(7 2) (pairs numbers '(0 2 -7 1152921504606846975 0.5))))
          '(+ - * < <= > >= = eqv? quotient remainder modulo floor-quotient min max))
(for-each (lambda (name)
            (for-each (lambda (operands) (check! name '(7 2) (list operands)))
                      (pairs '(7 -7 6 0 -1152921504606846976 7.0) '(2 -2 3 -1 0))))
          '(floor-quotient floor/ truncate/))
(for-each (lambda (name)
            (for-each (lambda (operands)
                        (for-each (lambda (usual) (check! name usual (list operands)))
                                  '((1.5 2.5) (1 2.5) (1.5 2))))
                      (pairs '(0 0.0 -0.0 3 +nan.0) '(0 0.0 -0.0 -1.5 1152921504606846975 +nan.0))))
          '(min max))
(for-each (lambda (name usual) (check! name (list usual 0) (pairs others '(-1 0 1 2 0.0))))
          '(vector-ref string-ref bytevector-u8-ref)
          (list (vector 1) "a" (bytevector 1)))
(for-each (lambda (name)
            (check! name '(#\a) (append singles (map list (map integer->char (iota 260))))))
          '(char-alphabetic? char-numeric? char-whitespace? char-upper-case? char-lower-case?
            char-upcase char-downcase digit-value))
(display compared) ;=> 5820
(newline)

;; A built-in that is only guessed to be the one called.
(define (count-chars wanted? text)
  (do ((i 0 (+ i 1)) (count 0 (if (wanted? (string-ref text i)) (+ count 1) count)))
      ((= i (string-length text)) count)))
(let ((text (apply string-append (make-list 2000 "a1 λ٣"))))
  (write (map count-chars (list char-numeric? char-whitespace?) (list text text)))
  (newline)) ;=> (4000 2000)

;; Characters go through a port's buffer in place, but for lines' ends and all that is not ASCII.
(define (copy in out)
  (let* ((peeked (peek-char in))
         (next (read-char in)))
    (cond ((not (eqv? peeked next)) 'differs)
          ((eof-object? next) (list (port-line in) (port-column in)))
          (else (write-char next out) (copy in out)))))
(let ((text (apply string-append (make-list 400 "\nab\tλ\x7f;\x80;z")))
      (out (open-output-string)))
  (write (copy (open-input-string text) out))
  (write (equal? text (get-output-string out)))
  (newline) ;=> (400 12)#t
  (close-port out)
  (write (map (lambda (ports) (outcome (lambda () (apply copy ports))))
              (list (list (open-input-string "a") out)
                    (list (open-output-string) out))))
  (newline)) ;=> ("the port is closed:" "expected an input port as argument 1, got")
