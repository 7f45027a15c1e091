;;; Texts: two authors edit one document, and their work is compared, sent as patches, and merged.
;=> (1268 250 2202791 3793 3043)

(define (split text separator)
  (let loop ((at (string-length text)) (end (string-length text)) (pieces '()))
    (cond ((= at 0) (cons (substring text 0 end) pieces))
          ((char=? (string-ref text (- at 1)) separator)
           (loop (- at 1) (- at 1) (cons (substring text at end) pieces)))
          (else (loop (- at 1) end pieces)))))

(define (join pieces separator)
  (if (null? pieces)
      ""
      (let ((port (open-output-string)))
        (display (car pieces) port)
        (for-each (lambda (piece) (write-char separator port) (display piece port)) (cdr pieces))
        (get-output-string port))))

(define (append-map make items) (apply append (map make items)))

(define (slice items start end)
  (do ((at (- end 1) (- at 1)) (result '() (cons (vector-ref items at) result)))
      ((< at start) result)))

;; A change replaces the old items from `start` up to `end` by a list of new ones.
(define-record-type change
  (make-change start end items)
  change?
  (start change-start)
  (end change-end)
  (items change-items))

;; A path has consumed `x` old items and `y` new ones. Its last edit began where `previous` ends.
(define-record-type path
  (make-path x y edit previous)
  path?
  (x path-x)
  (y path-y)
  (edit path-edit)
  (previous path-previous))

;; Myers's algorithm keeps the furthest path on each diagonal, and allows one more edit each round.
(define (shortest-path old new)
  (define width (vector-length old))
  (define height (vector-length new))
  (define (slide x y edit previous)
    (if (and (< x width) (< y height) (string=? (vector-ref old x) (vector-ref new y)))
        (slide (+ x 1) (+ y 1) edit previous)
        (make-path x y edit previous)))
  (define (deleting path) (slide (+ (path-x path) 1) (path-y path) 'delete path))
  (define (inserting path) (slide (path-x path) (+ (path-y path) 1) 'insert path))
  (define (advance paths)
    (cons (inserting (car paths))
          (let between ((lower (car paths)) (rest (cdr paths)))
            (cond ((null? rest) (list (deleting lower)))
                  (else (cons (if (< (path-x lower) (path-x (car rest)))
                                  (inserting (car rest))
                                  (deleting lower))
                              (between (car rest) (cdr rest))))))))
  (let search ((frontier (list (slide 0 0 #f #f))))
    (let check ((paths frontier))
      (cond ((null? paths) (search (advance frontier)))
            ((and (= (path-x (car paths)) width) (= (path-y (car paths)) height)) (car paths))
            (else (check (cdr paths)))))))

(define (differences old new)
  (define (add start end items changes)
    (if (and (pair? changes) (= end (change-start (car changes))))
        (cons (make-change start (change-end (car changes))
                           (append items (change-items (car changes))))
              (cdr changes))
        (cons (make-change start end items) changes)))
  (let retrace ((path (shortest-path old new)) (changes '()))
    (let ((previous (path-previous path)))
      (if previous
          (let ((x (path-x previous)))
            (retrace previous (case (path-edit path)
                                ((delete) (add x (+ x 1) '() changes))
                                ((insert) (add x x (list (vector-ref new (path-y previous)))
                                               changes)))))
          changes))))

(define (apply-changes old start end changes)
  (if (null? changes)
      (slice old start end)
      (let ((change (car changes)))
        (append (slice old start (change-start change))
                (change-items change)
                (apply-changes old (change-end change) end (cdr changes))))))

;; In a patch, each change has a heading with its place, then the lines that go and that come.

(define (format-patch old changes)
  (define (marked mark lines) (map (lambda (line) (string-append mark line)) lines))
  (join (append-map (lambda (change)
                      (let ((start (change-start change)) (end (change-end change)))
                        `(,(string-append "@" (number->string start) "," (number->string end))
                          ,@(marked "-" (slice old start end))
                          ,@(marked "+" (change-items change)))))
                    changes)
        #\newline))

(define (parse-patch text)
  (let loop ((lines (reverse (split text #\newline))) (added '()) (changes '()))
    (if (or (null? lines) (string=? (car lines) ""))
        changes
        (let* ((line (car lines)) (rest (substring line 1 (string-length line))))
          (case (string-ref line 0)
            ((#\+) (loop (cdr lines) (cons rest added) changes))
            ((#\-) (loop (cdr lines) added changes))
            ((#\@) (let ((range (map string->number (split rest #\,))))
                     (loop (cdr lines) '()
                           (cons (make-change (car range) (cadr range) added) changes)))))))))

(define-record-type conflict
  (make-conflict base ours theirs)
  conflict?
  (base conflict-base)
  (ours conflict-ours)
  (theirs conflict-theirs))

;; `gather` takes from both sides the changes that touch one another, from `end` onwards.
(define (gather end ours theirs)
  (define (touches? changes end) (and (pair? changes) (<= (change-start (car changes)) end)))
  (let loop ((end end) (ours ours) (theirs theirs) (mine '()) (yours '()))
    (cond ((touches? ours end)
           (loop (max end (change-end (car ours))) (cdr ours) theirs (cons (car ours) mine) yours))
          ((touches? theirs end)
           (loop (max end (change-end (car theirs))) ours (cdr theirs)
                 mine (cons (car theirs) yours)))
          (else (values end (reverse mine) (reverse yours) ours theirs)))))

;; The result of `merge-changes` is a list of items and conflicts.
(define (merge-changes base ours theirs)
  (define size (vector-length base))
  (define (next-start changes) (if (null? changes) size (change-start (car changes))))
  (let loop ((at 0) (ours ours) (theirs theirs))
    (if (and (null? ours) (null? theirs))
        (slice base at size)
        (let*-values (((start) (min (next-start ours) (next-start theirs)))
                      ((end mine yours ours theirs) (gather start ours theirs)))
          (let ((left (apply-changes base start end mine))
                (right (apply-changes base start end yours)))
            (append (slice base at start)
                    (cond ((null? mine) right)
                          ((or (null? yours) (equal? left right)) left)
                          (else (list (make-conflict (slice base start end) left right))))
                    (loop end ours theirs)))))))

(define (count-conflicts pieces)
  (do ((pieces pieces (cdr pieces)) (count 0 (if (conflict? (car pieces)) (+ count 1) count)))
      ((null? pieces) count)))

;; Lines that conflict are merged again word by word. If that fails too, our version is kept.
(define (settle conflict note!)
  (define (words lines)
    (list->vector (append-map (lambda (line) (append (split line #\space) '("\n"))) lines)))
  (define (lines-of words)
    (let loop ((words words) (line '()))
      (cond ((null? words) (if (null? line) '() (list (join (reverse line) #\space))))
            ((string=? (car words) "\n") (cons (join (reverse line) #\space)
                                               (loop (cdr words) '())))
            (else (loop (cdr words) (cons (car words) line))))))
  (let* ((base (words (conflict-base conflict)))
         (merged (merge-changes base
                                (differences base (words (conflict-ours conflict)))
                                (differences base (words (conflict-theirs conflict))))))
    (cond ((= (count-conflicts merged) 0) (note! 'settled 1) (lines-of merged))
          (else (note! 'disputed 1) (conflict-ours conflict)))))

(define vocabulary
  (list->vector
   (split (string-append "the tenant shall pay rent to landlord on first day of each month and "
                         "keep premises in good repair unless notice is given within thirty days "
                         "any deposit may be held until this agreement ends or either party fails")
          #\space)))

(define (make-dice seed)
  (lambda (sides) (set! seed (modulo (* seed 16807) 2147483647)) (modulo seed sides)))

(define (repeat count make)
  (do ((left count (- left 1)) (made '() (cons (make) made))) ((= left 0) made)))

(define (invent-word roll) (vector-ref vocabulary (roll (vector-length vocabulary))))

(define (invent-line roll)
  (if (= (roll 8) 0) "" (join (repeat (+ 6 (roll 7)) (lambda () (invent-word roll))) #\space)))

(define (reword line roll)
  (let* ((words (list->vector (split line #\space))) (at (roll (vector-length words))))
    (vector-set! words at (invent-word roll))
    (join (vector->list words) #\space)))

(define (revise document roll)
  (let loop ((lines (vector->list document)) (done '()))
    (if (null? lines)
        (list->vector (reverse done))
        (let ((line (car lines)) (rest (cdr lines)))
          (case (roll 60)
            ((0) (loop rest done))
            ((1) (loop lines (cons (invent-line roll) done)))
            ((2) (if (pair? rest)
                     (loop (cons line (cdr rest)) (cons (car rest) done))
                     (loop rest (cons line done))))
            ((3 4 5 6) (loop rest (cons (reword line roll) done)))
            (else (loop rest (cons line done))))))))

;; One author's changes are at hand, and those of the other arrive as a patch.
(define (collaborate base roll note!)
  (let* ((ours (revise base roll))
         (theirs (revise base roll))
         (patch (format-patch base (differences base theirs)))
         (received (parse-patch patch)))
    (note! 'characters (string-length patch))
    (when (equal? (apply-changes base 0 (vector-length base) received) (vector->list theirs))
      (note! 'intact 1))
    (list->vector (append-map (lambda (piece)
                                (if (conflict? piece) (settle piece note!) (list piece)))
                              (merge-changes base (differences base ours) received)))))

(define (main)
  (let* ((roll (make-dice 1789))
         (counts (make-eq-table))
         (note! (lambda (what count) (hashq-set! counts what (+ (hashq-ref counts what 0) count)))))
    (do ((week 0 (+ week 1))
         (document (list->vector (repeat 600 (lambda () (invent-line roll))))
                   (collaborate document roll note!)))
        ((= week 250)
         (cons (vector-length document)
               (map (lambda (what) (hashq-ref counts what 0))
                    '(intact characters settled disputed)))))))
