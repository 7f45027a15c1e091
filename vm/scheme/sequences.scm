;;; Mapping over vectors and strings. As in lists.scm, results are gathered in a list and copied at
;;; the end, so re-entering a continuation cannot change a result that was already returned.

;; Evaluates `element` for each index below `count`, and gives the list of results to `convert`.
(define-syntax %tabulate
  (syntax-rules ()
    ((_ convert (index count) element)
     (let ((end count))
       (do ((index 0 (+ index 1))
            (results '() (cons element results)))
           ((= index end) (convert (reverse results))))))))

(define-syntax %repeat
  (syntax-rules ()
    ((_ (index count) command)
     (let ((end count))
       (do ((index 0 (+ index 1)))
           ((= index end))
         command)))))

;; `sequences` are the arguments of `who` from `position` on.
(define (%shortest who position sequences sequence? expected length-of)
  (let loop ((rest sequences) (position position) (shortest #f))
    (cond ((null? rest) shortest)
          (else
           (%check who position (car rest) sequence? expected)
           (let ((count (length-of (car rest))))
             (loop (cdr rest) (+ position 1) (if shortest (min shortest count) count)))))))

(define (%elements-at sequences index ref)
  (do ((rest sequences (cdr rest))
       (elements '() (cons (ref (car rest) index) elements)))
      ((null? rest) (%reverse-onto elements '()))))

(define vector-map
  (case-lambda
    ((procedure vector)
     (%check-procedure 'vector-map 1 procedure)
     (%check 'vector-map 2 vector vector? "a vector")
     (%tabulate list->vector (index (vector-length vector))
       (procedure (vector-ref vector index))))
    ((procedure vector . others)
     (%check-procedure 'vector-map 1 procedure)
     (let* ((vectors (cons vector others))
            (count (%shortest 'vector-map 2 vectors vector? "a vector" vector-length)))
       (%tabulate list->vector (index count)
         (apply procedure (%elements-at vectors index vector-ref)))))))

(define vector-for-each
  (case-lambda
    ((procedure vector)
     (%check-procedure 'vector-for-each 1 procedure)
     (%check 'vector-for-each 2 vector vector? "a vector")
     (%repeat (index (vector-length vector))
       (procedure (vector-ref vector index))))
    ((procedure vector . others)
     (%check-procedure 'vector-for-each 1 procedure)
     (let* ((vectors (cons vector others))
            (count (%shortest 'vector-for-each 2 vectors vector? "a vector" vector-length)))
       (%repeat (index count)
         (apply procedure (%elements-at vectors index vector-ref)))))))

;;; For the vector libraries.

;; Defines (name procedure leading ... vector ...). In `body`, (call index argument ...) calls
;; the procedure with the arguments and the elements at an index.
(define-syntax %define-vector-walk
  (syntax-rules ()
    ((_ (name leading ...) (position vector count call) body)
     (define (name procedure leading ... vector . others)
       (%check-procedure 'name 1 procedure)
       (let ((count (%common-length 'name position vector others)))
         (let-syntax
             ((call (syntax-rules ()
                      ((_ index argument (... ...))
                       (if (null? others)
                           (procedure argument (... ...) (vector-ref vector index))
                           (apply procedure argument (... ...) (vector-ref vector index)
                                  (%elements-at others index vector-ref)))))))
           body))))))

(define (%common-length who position vector others)
  (if (and (vector? vector) (null? others))
      (vector-length vector)
      (%shortest who position (cons vector others) vector? "a vector" vector-length)))

(define (%swap! vector i j)
  (let ((element (vector-ref vector i)))
    (vector-set! vector i (vector-ref vector j))
    (vector-set! vector j element)))

;;; Strings.

(define-syntax %mapped-char
  (syntax-rules ()
    ((_ who call)
     (let ((result call))
       (%check who 0 result char? "the procedure to return a character")
       result))))

;; After the first string come more strings, as in R7RS, or a start and an end, as in SRFI 13.

(define string-map
  (case-lambda
    ((procedure string)
     (%check-procedure 'string-map 1 procedure)
     (%check 'string-map 2 string string? "a string")
     (%tabulate list->string (index (string-length string))
       (%mapped-char 'string-map (procedure (string-ref string index)))))
    ((procedure string . others)
     (%check-procedure 'string-map 1 procedure)
     (if (exact-integer? (car others))
         (%let-substring 'string-map (2 string) (3 others start end)
           (string-map procedure (substring string start end)))
         (let* ((strings (cons string others))
                (count (%shortest 'string-map 2 strings string? "a string" string-length)))
           (%tabulate list->string (index count)
             (%mapped-char 'string-map
                           (apply procedure (%elements-at strings index string-ref)))))))))

(define string-for-each
  (case-lambda
    ((procedure string)
     (%check-procedure 'string-for-each 1 procedure)
     (%check 'string-for-each 2 string string? "a string")
     (%repeat (index (string-length string))
       (procedure (string-ref string index))))
    ((procedure string . others)
     (%check-procedure 'string-for-each 1 procedure)
     (if (exact-integer? (car others))
         (%let-substring 'string-for-each (2 string) (3 others start end)
           (%repeat (index (- end start))
             (procedure (string-ref string (+ start index)))))
         (let* ((strings (cons string others))
                (count (%shortest 'string-for-each 2 strings string? "a string" string-length)))
           (%repeat (index count)
             (apply procedure (%elements-at strings index string-ref))))))))
