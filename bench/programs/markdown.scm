;;; Text: a handbook in Markdown is parsed to a tree, which is then written as HTML.
;=> (18334682 1280000)

(define (starts-with? prefix text)
  (and (<= (string-length prefix) (string-length text))
       (string=? prefix (substring text 0 (string-length prefix)))))

(define (drop-characters text count)
  (substring text (min count (string-length text)) (string-length text)))

(define (find-character wanted text start)
  (cond ((>= start (string-length text)) #f)
        ((char=? (string-ref text start) wanted) start)
        (else (find-character wanted text (+ start 1)))))

(define (join-lines lines)
  (apply string-append (car lines) (map (lambda (line) (string-append "\n" line)) (cdr lines))))

(define (split-lines text)
  (let ((port (open-input-string text)))
    (let loop ((lines '()))
      (let ((line (read-line port)))
        (if (eof-object? line) (reverse lines) (loop (cons line lines)))))))

;; The longest prefix whose items all pass the test, and what follows it.
(define (span keep? items)
  (let loop ((items items) (kept '()))
    (if (and (pair? items) (keep? (car items)))
        (loop (cdr items) (cons (car items) kept))
        (values (reverse kept) items))))

;; A node is a string, or (tag attributes child ...).

(define markers '((#\* . strong) (#\_ . em) (#\` . code) (#\[ . a)))

;; The node whose marker is at `start` and the index after it, or #f twice if it is never closed.
(define (parse-marked tag text start)
  (let ((end (find-character (if (eq? tag 'a) #\] (string-ref text start)) text (+ start 1))))
    (if end
        (let ((inside (substring text (+ start 1) end)))
          (case tag
            ((code) (values `(code () ,inside) (+ end 1)))
            ((a) (parse-link inside text (+ end 1)))
            (else (values `(,tag () ,@(parse-inline inside)) (+ end 1)))))
        (values #f #f))))

(define (parse-link label text start)
  (let ((end (find-character #\) text start)))
    (if (and end (char=? (string-ref text start) #\())
        (values `(a ((href . ,(substring text (+ start 1) end))) ,@(parse-inline label)) (+ end 1))
        (values #f #f))))

(define (parse-inline text)
  (let scan ((start 0) (index 0))
    (cond ((= index (string-length text)) (list (substring text start index)))
          ((assv (string-ref text index) markers)
           => (lambda (marker)
                (let-values (((node next) (parse-marked (cdr marker) text index)))
                  (if node
                      (cons (substring text start index) (cons node (scan next next)))
                      (scan start (+ index 1))))))
          (else (scan start (+ index 1))))))

(define (blank? line) (string=? line ""))
(define (quoted? line) (starts-with? ">" line))
(define (bullet? line) (starts-with? "- " line))
(define (indented? line) (starts-with? "  " line))
(define (fence? line) (starts-with? "```" line))
(define (prose? line) (not (or (blank? line) (quoted? line) (bullet? line) (fence? line))))
(define (unindent lines) (map (lambda (line) (drop-characters line 2)) lines))

(define (parse-heading line)
  (let ((level (find-character #\space line 0)))
    `(,(vector-ref '#(h1 h2 h3 h4 h5 h6) (- level 1))
      () ,@(parse-inline (drop-characters line (+ level 1))))))

(define (parse-items lines)
  (if (null? lines)
      '()
      (let-values (((more rest) (span indented? (cdr lines))))
        (cons `(li () ,@(parse-blocks (unindent (cons (car lines) more))))
              (parse-items rest)))))

(define (parse-blocks lines)
  (define (block belongs? build)
    (let-values (((own rest) (span belongs? lines)))
      (cons (build own) (parse-blocks rest))))
  (cond ((null? lines) '())
        ((blank? (car lines)) (parse-blocks (cdr lines)))
        ((starts-with? "#" (car lines))
         (cons (parse-heading (car lines)) (parse-blocks (cdr lines))))
        ((fence? (car lines))
         (let-values (((code rest) (span (lambda (line) (not (fence? line))) (cdr lines))))
           (cons `(pre () ,(join-lines code)) (parse-blocks (cdr rest)))))
        ((quoted? (car lines))
         (block quoted? (lambda (own) `(blockquote () ,@(parse-blocks (unindent own))))))
        ((bullet? (car lines))
         (block (lambda (line) (or (bullet? line) (indented? line)))
                (lambda (own) `(ul () ,@(parse-items own)))))
        (else (block prose? (lambda (own) `(p () ,@(parse-inline (join-lines own))))))))

(define (write-escaped text port)
  (string-for-each (lambda (character)
                     (case character
                       ((#\<) (display "&lt;" port))
                       ((#\>) (display "&gt;" port))
                       ((#\&) (display "&amp;" port))
                       ((#\") (display "&quot;" port))
                       (else (write-char character port))))
                   text))

(define (write-html node port)
  (define (emit . pieces) (for-each (lambda (piece) (display piece port)) pieces))
  (cond ((string? node) (write-escaped node port))
        (else (emit "<" (car node))
              (for-each (lambda (attribute)
                          (emit " " (car attribute) "=\"")
                          (write-escaped (cdr attribute) port)
                          (emit "\""))
                        (cadr node))
              (emit ">")
              (for-each (lambda (child) (write-html child port)) (cddr node))
              (emit "</" (car node) ">"))))

(define (markdown->html text)
  (let ((port (open-output-string)))
    (write-html `(article () ,@(parse-blocks (split-lines text))) port)
    (get-output-string port)))

(define (handbook-page number)
  (let ((bed (number->string number))
        (crop (list-ref '("leeks" "runner beans" "kale" "sweet peas" "chard") (modulo number 5))))
    (join-lines
     (list (string-append "# Bed " bed ": _" crop "_") ""
           (string-append "Sow the *" crop "* thinly once the soil is warm, and water them in")
           (string-append "well. The [plan of *this* bed](plans?bed=" bed "&scale=2) shows where")
           "each row goes; allow 2 * 30 cm for the paths." ""
           "## Through the year" ""
           "- In spring, hoe _every_ week" "  and look under the pots for slugs."
           "- In summer:" "  - water at dusk, *never at _noon_*;" "  - net against pigeons."
           "- In autumn, lift & store the crop [if any]." ""
           "> The old hands say \"one for the rook, one for the crow\"." ">"
           "> - So sow _twice_ what you need." ""
           "The timer reads its rule from `beds/<number>.conf`:"
           "```" (string-append "when moisture(" bed ") < 40 && hour > 19") "  open valve" "```"))))

(define (count-tags html)
  (let loop ((start 0) (count 0))
    (let ((index (find-character #\< html start)))
      (if index (loop (+ index 1) (+ count 1)) count))))

(define (main)
  (let loop ((number 1) (characters 0) (tags 0))
    (if (> number 20000)
        (list characters tags)
        (let ((html (markdown->html (handbook-page number))))
          (loop (+ number 1) (+ characters (string-length html)) (+ tags (count-tags html)))))))
