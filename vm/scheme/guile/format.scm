;;; `simple-format`, and `format` with the directives of (ice-9 format).
;;;
;;; A template is parsed whole before anything is printed, into a list of strings and directives.
;;; Those that enclose text hold it as clauses, each parsed in the same way.

;; Calls `print` with the port that `destination` stands for.
(define (%format-to who destination print)
  (cond ((not destination) (call-with-output-string print))
        (else
         (unless (or (eq? destination #t) (output-port? destination))
           (%wrong-type who 1 destination "#t, #f or an output port"))
         (print (if (eq? destination #t) (current-output-port) destination))
         *unspecified*)))

(define (simple-format destination template . arguments)
  (define (print port)
    (let next ((start 0) (index 0) (rest arguments))
      (cond ((>= (+ index 1) (string-length template))
             (write-string template port start)
             (unless (null? rest)
               (%fail 'simple-format "the template leaves arguments unused:" template rest)))
            ((not (char=? (string-ref template index) #\~))
             (next start (+ index 1) rest))
            (else
             (write-string template port start index)
             (let ((letter (char-downcase (string-ref template (+ index 1)))))
               (next (+ index 2) (+ index 2) (follow letter rest port)))))))
  (define (follow letter rest port)
    (case letter
      ((#\a #\s)
       (when (null? rest)
         (%fail 'simple-format "too few arguments for the template" template))
       ((if (char=? letter #\a) %program-display %program-write) (car rest) port)
       (cdr rest))
      ((#\% #\~)
       (write-char (if (char=? letter #\%) #\newline #\~) port)
       rest)
      (else
       (%fail 'simple-format "only ~a, ~s, ~% and ~~ are directives here; `format` has more:"
              template))))
  (%check 'simple-format 2 template string? "a string")
  (%format-to 'simple-format destination print))

(define (format destination . arguments)
  (cond ((string? destination)
         (apply format #f destination arguments))
        (else
         (%check 'format 2 (and (pair? arguments) (car arguments)) string? "a string")
         (%format-to 'format destination
                     (lambda (port) (%format port (car arguments) (cdr arguments)))))))

(define (%format port template arguments)
  (%run-pieces (%parse-template template) (%new-formatter template arguments) port))

;;; Parsing. A directive is a vector. Its parameters are numbers, characters, `v` for the next
;;; argument, `count` for the number that are left, and #f for those left out.

(define-syntax %directive-letter (syntax-rules () ((_ directive) (vector-ref directive 0))))
(define-syntax %directive-parameters (syntax-rules () ((_ directive) (vector-ref directive 1))))
(define-syntax %colon? (syntax-rules () ((_ directive) (vector-ref directive 2))))
(define-syntax %at? (syntax-rules () ((_ directive) (vector-ref directive 3))))
;; Each is a pair of its pieces and the directive that ends them.
(define-syntax %directive-clauses (syntax-rules () ((_ directive) (vector-ref directive 4))))

(define (%parse-template template)
  (define index 0)
  (define (refuse problem)
    (%fail 'format (string-append problem " in the template") template))
  (define (peek)
    (if (< index (string-length template))
        (string-ref template index)
        (refuse "an unfinished directive")))
  (define (take)
    (let ((char (peek)))
      (set! index (+ index 1))
      char))
  (define (take? char)
    (and (char=? (peek) char) (take) #t))
  (define (parameter)
    (cond ((take? #\') (take))
          ((take? #\#) 'count)
          ((or (take? #\v) (take? #\V)) 'v)
          (else
           (let ((start index))
             (or (take? #\-) (take? #\+))
             (do () ((not (char<=? #\0 (peek) #\9))) (take))
             (and (> index start) (string->number (substring template start index)))))))
  (define (parameters)
    (let ((first (parameter)))
      (cond ((take? #\,) (cons first (parameters)))
            (first (list first))
            (else '()))))
  (define (directive)
    (let* ((parameters (parameters))
           (colon-first? (take? #\:))
           (at? (take? #\@))
           (colon? (or colon-first? (take? #\:)))
           (letter (char-downcase (take))))
      (when (and (char=? letter #\newline) (not colon?))
        (set! index (or (string-skip template char-whitespace? index) (string-length template))))
      (vector letter parameters colon? at?
              (case letter
                ((#\() (clauses #\)))
                ((#\[) (clauses #\]))
                ((#\{) (clauses #\}))
                (else '())))))
  (define (clause)
    (let gather ((pieces '()))
      (let* ((tilde (string-index template #\~ index))
             (text (substring template index (or tilde (string-length template))))
             (pieces (if (string-null? text) pieces (cons text pieces))))
        (cond ((not tilde) (cons (reverse pieces) #f))
              (else
               (set! index (+ tilde 1))
               (let ((next (directive)))
                 (if (memv (%directive-letter next) '(#\) #\] #\} #\;))
                     (cons (reverse pieces) next)
                     (gather (cons next pieces)))))))))
  (define (clauses closer)
    (let* ((first (clause))
           (ending (and (cdr first) (%directive-letter (cdr first)))))
      (cond ((eqv? ending closer) (list first))
            ((and (eqv? ending #\;) (eqv? closer #\])) (cons first (clauses closer)))
            (ending (refuse (string-append "a stray ~" (string ending))))
            (else (refuse (string-append "no ~" (string closer)))))))
  (caar (clauses #f)))

;;; A formatter is the template, for messages; all the arguments; and those that are left.

(define (%new-formatter template arguments) (vector template arguments arguments))
(define-syntax %template (syntax-rules () ((_ formatter) (vector-ref formatter 0))))
(define-syntax %all-arguments (syntax-rules () ((_ formatter) (vector-ref formatter 1))))
(define-syntax %arguments-left (syntax-rules () ((_ formatter) (vector-ref formatter 2))))

(define (%next-argument! formatter)
  (let ((left (%arguments-left formatter)))
    (when (null? left)
      (%fail 'format "too few arguments for the template" (%template formatter)))
    (vector-set! formatter 2 (cdr left))
    (car left)))

(define (%expect directive value valid? expected)
  (if (valid? value)
      value
      (%fail 'format
             (string-append "expected " expected " for ~" (string (%directive-letter directive))
                            ", got")
             value)))

(define (%argument-index formatter)
  (- (length (%all-arguments formatter)) (length (%arguments-left formatter))))

(define (%go-to-argument! formatter index)
  (unless (<= 0 index (length (%all-arguments formatter)))
    (%fail 'format "a jump beyond the arguments in the template" (%template formatter)))
  (vector-set! formatter 2 (list-tail (%all-arguments formatter) index)))

;; Binds the parameters of a directive. One whose default is a character, or `no-char`, must be a
;; character, and any other an integer.
(define-syntax %let-parameters
  (syntax-rules ()
    ((_ directive given () body ...)
     (let () body ...))
    ((_ directive given ((name default) more ...) body ...)
     (let ((name (%parameter-or directive given default))
           (rest (if (pair? given) (cdr given) '())))
       (%let-parameters directive rest (more ...) body ...)))))

(define (%modest-parameter? value) (<= (abs value) 10000000))

(define (%parameter-or directive given default)
  (cond ((not (and (pair? given) (car given))) (and (not (eq? default 'no-char)) default))
        ((or (char? default) (eq? default 'no-char))
         (%expect directive (car given) char? "a character as a parameter"))
        (else
         (%expect directive (car given) exact-integer? "an integer as a parameter")
         (if (char=? (%directive-letter directive) #\^) ; It only compares them.
             (car given)
             (%expect directive (car given) %modest-parameter?
                      "a parameter within ±10,000,000")))))

;;; Running. These return #f if ~^ has cut them short.

(define (%run-pieces pieces formatter port)
  (let next ((pieces pieces))
    (cond ((null? pieces) #t)
          ((string? (car pieces))
           (write-string (car pieces) port)
           (next (cdr pieces)))
          (else (and (%run-directive (car pieces) formatter port) (next (cdr pieces)))))))

(define (%run-directive directive formatter port)
  (let ((given (map (lambda (parameter)
                      (case parameter
                        ((v) (%next-argument! formatter))
                        ((count) (length (%arguments-left formatter)))
                        (else parameter)))
                    (%directive-parameters directive))))
    (case (%directive-letter directive)
      ((#\() (%format-case directive formatter port))
      ((#\[) (%format-choice directive given formatter port))
      ((#\^) (%format-continue? directive given formatter))
      (else (%format-simple directive given formatter port) #t))))

(define (%format-simple directive given formatter port)
  (define (argument valid? expected)
    (%expect directive (%next-argument! formatter) valid? expected))
  (define (put text)
    (write-string text port))
  (define (repeat char)
    (%let-parameters directive given ((count 1))
      (put (%filler count char))))
  (define (integer radix given)
    (put (%format-integer directive given (argument integer? "an integer") radix)))
  (define (real convert)
    (let ((value (%next-argument! formatter)))
      (put (convert directive given
                    (%expect directive (or (and (string? value) (string->number value)) value)
                             real? "a real number")))))
  (case (%directive-letter directive)
    ((#\a) (%format-object directive given (%next-argument! formatter) %program-display port))
    ((#\s) (%format-object directive given (%next-argument! formatter) %program-write port))
    ((#\d) (integer 10 given))
    ((#\x) (integer 16 given))
    ((#\o) (integer 8 given))
    ((#\b) (integer 2 given))
    ((#\r)
     (if (null? given)
         (put (%format-words directive (argument exact-integer? "an exact integer")))
         (integer (%expect directive (car given)
                           (lambda (radix) (and (exact-integer? radix) (<= 2 radix 36)))
                           "a radix as the first parameter")
                  (cdr given))))
    ((#\f) (real %format-fixed))
    ((#\e) (real %format-exponential))
    ((#\$) (real %format-money))
    ((#\g) (real %format-general))
    ((#\i) (put (%format-complex directive given (argument number? "a number"))))
    ((#\h)
     (let ((number (argument real? "a real number")))
       (put (%format-localized directive given number
                               (if (%colon? directive) (list (%next-argument! formatter)) '())))))
    ((#\y) (%format-pretty directive given (%next-argument! formatter) port))
    ((#\q) (put (if (%colon? directive) "3.0" "Sonde's format, after that of Guile 3.0\n")))
    ((#\c)
     (%format-char directive
                   (if (pair? given)
                       (integer->char (%expect directive (car given) exact-integer? "a code point"))
                       (argument char? "a character"))
                   port))
    ((#\p)
     (when (%colon? directive)
       (%go-to-argument! formatter (- (%argument-index formatter) 1)))
     (put (if (eqv? (%next-argument! formatter) 1)
              (if (%at? directive) "y" "")
              (if (%at? directive) "ies" "s"))))
    ((#\%) (repeat #\newline))
    ((#\~) (repeat #\~))
    ((#\_) (repeat #\space))
    ((#\/) (repeat #\tab))
    ((#\|) (repeat #\xC))
    ((#\&)
     (%let-parameters directive given ((count 1))
       (put (%filler (if (= (port-column port) 0) (- count 1) count) #\newline))))
    ((#\newline) (when (%at? directive) (newline port)))
    ((#\!) (flush-output-port port))
    ((#\t) (put (%format-tab directive given (port-column port))))
    ((#\*)
     (%let-parameters directive given ((count (if (%at? directive) 0 1)))
       (%go-to-argument! formatter (cond ((%at? directive) count)
                                         ((%colon? directive) (- (%argument-index formatter) count))
                                         (else (+ (%argument-index formatter) count))))))
    ((#\? #\k)
     (let ((template (argument string? "a template")))
       (if (%at? directive)
           (%run-pieces (%parse-template template) formatter port)
           (%format port template (argument list? "a list")))))
    ((#\{) (%format-loop directive given formatter port))
    (else
     (%fail 'format (string-append "no directive ~" (string (%directive-letter directive)) ", in")
            (%template formatter)))))

(define (%format-char directive char port)
  (let ((code (char->integer char)))
    (cond ((%at? directive) (%program-write char port))
          ((or (not (%colon? directive)) (<= 32 code 126)) (write-char char port))
          ((< code 32) (write-string (string #\^ (integer->char (+ code 64))) port))
          (else (write-string (string-append "#\\" (number->string code 8)) port)))))

;; Guile's modules are loaded only when a directive needs them.
(define (%imported module name)
  (module-ref (resolve-interface module) name))

(define (%format-pretty directive given object port)
  (%let-parameters directive given ((width 79))
    (if (%at? directive)
        ((%imported '(ice-9 pretty-print) 'truncated-print)
         object port #:width (if (%colon? directive) (- width (port-column port)) width))
        ((%imported '(ice-9 pretty-print) 'pretty-print) object port #:width width))))

;; `locale` is a list of one or none.
(define (%format-localized directive given number locale)
  (%let-parameters directive given ((width 0) (places #f) (char #\space))
    (%pad-left (apply (%imported '(ice-9 i18n) 'number->locale-string) number (or places #t) locale)
               width char)))

;;; Directives that control others.

(define (%format-continue? directive given formatter)
  (%let-parameters directive given ((first #f) (second #f) (third #f))
    (not (cond (third (and first second (<= first second third)))
               (second (eqv? first second))
               (first (= first 0))
               (else (null? (%arguments-left formatter)))))))

(define (%format-case directive formatter port)
  (let* ((inner (open-output-string))
         (finished? (%run-pieces (caar (%directive-clauses directive)) formatter inner))
         (text (string-downcase (get-output-string inner)))
         (first (string-index text char-alphabetic?)))
    (when (and first (%at? directive))
      (string-set! text first (char-upcase (string-ref text first))))
    (write-string (cond ((not (%colon? directive)) text)
                        ((%at? directive) (string-upcase text))
                        (else (string-capitalize text)))
                  port)
    finished?))

(define (%format-choice directive given formatter port)
  (define (run index)
    (let find ((clauses (%directive-clauses directive)) (index index) (default? #f))
      (cond ((null? clauses) #t)
            ((or default? (= index 0)) (%run-pieces (caar clauses) formatter port))
            (else (find (cdr clauses) (- index 1) (%colon? (cdar clauses)))))))
  (cond ((%colon? directive) (run (if (%next-argument! formatter) 1 0)))
        ((%at? directive)
         (let ((left (%arguments-left formatter)))
           (or (not (%next-argument! formatter))
               (begin (vector-set! formatter 2 left) (run 0)))))
        (else
         (run (%expect directive (if (pair? given) (car given) (%next-argument! formatter))
                       exact-integer? "an exact integer")))))

(define (%format-loop directive given formatter port)
  (define (inner-formatter outer)
    (%new-formatter (%template outer) (%expect directive (%next-argument! outer) list? "a list")))
  (let* ((written (caar (%directive-clauses directive)))
         (body (if (null? written)
                   (%parse-template
                    (%expect directive (%next-argument! formatter) string? "a template"))
                   written))
         (source (if (%at? directive) formatter (inner-formatter formatter))))
    (%let-parameters directive given ((most #f))
      (let next ((count 0))
        (let ((left (%arguments-left source)))
          (cond ((or (null? left) (and most (>= count most))))
                ((%colon? directive)
                 (%run-pieces body (inner-formatter source) port)
                 (next (+ count 1)))
                ((%run-pieces body source port)
                 (when (and (not most) (eq? left (%arguments-left source)))
                   (%fail 'format "a loop uses no arguments in the template" (%template source)))
                 (next (+ count 1)))))))))

;;; Padding.

(define (%filler count char)
  (make-string (max count 0) char))

(define (%pad-left text width char)
  (string-append (%filler (- width (string-length text)) char) text))

;; The least of `start`, `start + step` and so on that is at least `target`.
(define (%step-up-to start step target)
  (if (or (>= start target) (<= step 0))
      start
      (+ start (* step (quotient (+ (- target start) step -1) step)))))

;; With a colon, a printed form that `read` would refuse is written as a string.
(define (%object-text directive object print)
  (let ((text (object->string object print)))
    (if (and (%colon? directive) (string-prefix? "#<" text)) (object->string text) text)))

(define (%format-object directive given object print port)
  (if (and (null? given) (not (%colon? directive)))
      (print object port)
      (%let-parameters directive given ((width 0) (step 1) (least 0) (char #\space))
        (let* ((text (%object-text directive object print))
               (padding (%filler (%step-up-to least step (- width (string-length text))) char)))
          (write-string (if (%at? directive) padding text) port)
          (write-string (if (%at? directive) text padding) port)))))

(define (%format-tab directive given column)
  (%let-parameters directive given ((target 1) (step 1) (char #\space))
    (%filler (- (if (%at? directive)
                    (%step-up-to (if (> step 0) 0 (+ column target)) step (+ column target))
                    (%step-up-to target step column))
                column)
             char)))
