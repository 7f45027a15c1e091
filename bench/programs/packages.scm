;;; Search: a package manager chooses versions that suit each other, and orders their installation.
;=> (140 160 361411 42193 111149)

(define (keep wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (keep wanted? (cdr items))))
        (else (keep wanted? (cdr items)))))

(define (find-first wanted? items)
  (cond ((null? items) #f)
        ((wanted? (car items)) (car items))
        (else (find-first wanted? (cdr items)))))

(define (fold combine seed items)
  (if (null? items) seed (fold combine (combine (car items) seed) (cdr items))))

(define (adjoin item set) (if (memq item set) set (cons item set)))
(define (union as bs) (fold adjoin bs as))

(define (split text separator)
  (let loop ((characters (string->list text)) (piece '()) (pieces '()))
    (define (finished) (cons (list->string (reverse piece)) pieces))
    (cond ((null? characters) (reverse (finished)))
          ((char=? (car characters) separator) (loop (cdr characters) '() (finished)))
          (else (loop (cdr characters) (cons (car characters) piece) pieces)))))

;; A version is a list of three numbers, and a range is a predicate of versions.

(define (parse-version text) (map string->number (split text #\.)))

(define (version->string version)
  (fold (lambda (part text) (string-append text "." (number->string part)))
        (number->string (car version))
        (cdr version)))

(define (older? a b)
  (and (pair? a)
       (or (< (car a) (car b))
           (and (= (car a) (car b)) (older? (cdr a) (cdr b))))))

(define (from-until low high)
  (lambda (version) (and (not (older? version low)) (older? version high))))

(define (parse-bound text)
  (let* ((digits (do ((at 0 (+ at 1))) ((char-numeric? (string-ref text at)) at)))
         (bound (parse-version (substring text digits (string-length text)))))
    (case (string->symbol (substring text 0 digits))
      ((^) (from-until bound (list (+ (car bound) 1) 0 0)))
      ((~) (from-until bound (list (car bound) (+ (cadr bound) 1) 0)))
      ((>=) (lambda (version) (not (older? version bound))))
      ((<) (lambda (version) (older? version bound)))
      ((!=) (lambda (version) (not (equal? version bound)))))))

(define (parse-range text)
  (let ((bounds (map parse-bound (split text #\,))))
    (lambda (version) (not (find-first (lambda (within?) (not (within? version))) bounds)))))

(define-record-type requirement
  (make-requirement name range)
  requirement?
  (name requirement-name)
  (range requirement-range))

(define-record-type release
  (make-release name version requirements)
  release?
  (name release-name)
  (version release-version)
  (requirements release-requirements))

(define (parse-requirements words)
  (if (null? words)
      '()
      (cons (make-requirement (string->symbol (car words)) (parse-range (cadr words)))
            (parse-requirements (cddr words)))))

;; A line of the index has a name, a version, and the name and range of each requirement.
(define (parse-release line)
  (let ((words (split line #\space)))
    (make-release (string->symbol (car words)) (parse-version (cadr words))
                  (parse-requirements (cddr words)))))

;; A registry gives the releases of each package. The index has the oldest first.
(define (read-registry lines)
  (let ((registry (make-eq-table)))
    (for-each (lambda (release)
                (let ((name (release-name release)))
                  (hashq-set! registry name (cons release (hashq-ref registry name '())))))
              (map parse-release lines))
    registry))

;; A goal is a package that is needed, with the releases still possible and those that said so.
(define-record-type goal
  (make-goal name candidates causes)
  goal?
  (name goal-name)
  (candidates goal-candidates)
  (causes goal-causes))

(define (other-goals goal goals) (keep (lambda (other) (not (eq? other goal))) goals))

(define (most-constrained goals)
  (fold (lambda (goal best)
          (if (< (length (goal-candidates goal)) (length (goal-candidates best))) goal best))
        (car goals)
        (cdr goals)))

;; `resolve` returns the releases chosen; or #f, if there are none or it runs out of patience.
;; A failure names the releases that are to blame, so that the search can jump back over other
;; choices, and never try that combination again.
(define (resolve registry root note!)
  (define lessons (make-eq-table))
  (define patience 2000)
  (define (learn! culprits)
    (for-each (lambda (release)
                (hashq-set! lessons release (cons culprits (hashq-ref lessons release '()))))
              culprits))
  (define (known-clash release chosen)
    (define (absent? culprit) (not (or (eq? culprit release) (memq culprit chosen))))
    (find-first (lambda (culprits) (not (find-first absent? culprits)))
                (hashq-ref lessons release '())))
  (define (impose release requirements goals chosen fail)
    (if (null? requirements)
        (choose goals chosen fail)
        (let* ((name (requirement-name (car requirements)))
               (within? (requirement-range (car requirements)))
               (suits? (lambda (other) (within? (release-version other)))))
          (cond ((find-first (lambda (other) (eq? (release-name other) name)) chosen)
                 => (lambda (other)
                      (if (suits? other)
                          (impose release (cdr requirements) goals chosen fail)
                          (fail (list release other)))))
                (else
                 (let* ((goal (or (find-first (lambda (goal) (eq? (goal-name goal) name)) goals)
                                  (make-goal name (hashq-ref registry name '()) '())))
                        (left (keep suits? (goal-candidates goal)))
                        (causes (adjoin release (goal-causes goal))))
                   (if (null? left)
                       (fail causes)
                       (impose release (cdr requirements)
                               (cons (make-goal name left causes) (other-goals goal goals))
                               chosen fail))))))))
  (define (choose goals chosen fail)
    (if (null? goals)
        chosen
        (let* ((goal (most-constrained goals)) (goals (other-goals goal goals)))
          (let try ((candidates (goal-candidates goal)) (blamed (goal-causes goal)))
            (if (null? candidates)
                (begin (note! 'dead-ends 1) (learn! blamed) (fail blamed))
                (let ((release (car candidates)))
                  (define (retry culprits)
                    (if (memq release culprits)
                        (try (cdr candidates)
                             (union (keep (lambda (other) (not (eq? other release))) culprits)
                                    blamed))
                        (fail culprits)))
                  (note! 'tries 1)
                  (set! patience (- patience 1))
                  (cond ((< patience 0) #f)
                        ((known-clash release chosen) => retry)
                        (else (impose release (release-requirements release) goals
                                      (cons release chosen) retry)))))))))
  (impose root (release-requirements root) '() (list root) (lambda (culprits) #f)))

;; Each release is installed after all that it requires.
(define (installation-order root chosen)
  (let ((by-name (map (lambda (release) (cons (release-name release) release)) chosen)))
    (define (visit release done)
      (if (memq release done)
          done
          (cons release
                (fold (lambda (requirement done)
                        (visit (cdr (assq (requirement-name requirement) by-name)) done))
                      done
                      (release-requirements release)))))
    (reverse (cdr (visit root '())))))

(define (lock-file releases)
  (let ((port (open-output-string)))
    (for-each (lambda (release)
                (display (release-name release) port)
                (display " = " port)
                (write (version->string (release-version release)) port)
                (newline port))
              releases)
    (get-output-string port)))

;; The index is invented. A package requires only earlier ones, in versions of about its own age.

(define (make-dice seed)
  (lambda (sides) (set! seed (modulo (* seed 16807) 2147483647)) (modulo seed sides)))

(define (repeat count make)
  (do ((index 0 (+ index 1)) (made '() (cons (make index) made))) ((= index count) (reverse made))))

(define package-names
  (apply append
         (map (lambda (topic)
                (map (lambda (kind) (string-append topic "-" kind))
                     '("core" "util" "io" "parser" "cache" "client" "server" "tools")))
              '("text" "time" "log" "zip" "json" "xml" "crypto" "net" "http" "sql" "mail" "image"
                "font" "chart" "web"))))

(define history-length 18)

(define (invent-history roll)
  (let loop ((versions '((1 0 0))))
    (if (= (length versions) history-length)
        (list->vector (map version->string (reverse versions)))
        (let-values (((major minor patch) (apply values (car versions))))
          (loop (cons (case (roll 12)
                        ((0) (list (+ major 1) 0 0))
                        ((1 2 3 4) (list major (+ minor 1) 0))
                        (else (list major minor (+ patch 1))))
                      versions))))))

(define (invent-range history age roll)
  (let ((low (vector-ref history (max 0 (- age (roll 6))))))
    (case (roll 12)
      ((0) (string-append "~" low))
      ((1 2 3) (string-append ">=" low))
      ((4) (string-append "^" low ",!=" (vector-ref history (min (+ age 1) (- history-length 1)))))
      ((5) (string-append "<" (vector-ref history (min (+ age 4) (- history-length 1)))))
      (else (string-append "^" low)))))

;; An entry of `known` is a package's name and its history.
(define (pick-needs count known roll)
  (if (null? known) '() (repeat count (lambda (index) (list-ref known (roll (length known)))))))

(define (invent-line name version needs age roll)
  (fold (lambda (need line)
          (string-append line " " (car need) " " (invent-range (cdr need) age roll)))
        (string-append name " " version)
        needs))

(define (invent-index roll)
  (let loop ((names package-names) (known '()) (lines '()))
    (if (null? names)
        (values (reverse lines) known)
        (let* ((history (invent-history roll))
               (needs (pick-needs (+ 1 (roll 4)) known roll))
               (releases (repeat history-length
                                 (lambda (age)
                                   (invent-line (car names) (vector-ref history age)
                                                needs age roll)))))
          (loop (cdr names) (cons (cons (car names) history) known) (fold cons lines releases))))))

(define (main)
  (let*-values (((roll) (make-dice 4711))
                ((lines known) (invent-index roll)))
    (let ((registry (read-registry lines)) (counts (make-eq-table)))
      (define (note! what count) (hashq-set! counts what (+ (hashq-ref counts what 0) count)))
      (do ((project 0 (+ project 1)))
          ((= project 300)
           (map (lambda (what) (hashq-ref counts what 0))
                '(solved unsolved tries dead-ends characters)))
        (let* ((needs (pick-needs 5 known roll))
               (age (roll history-length))
               (root (parse-release (invent-line "project" "1.0.0" needs age roll)))
               (chosen (resolve registry root note!)))
          (cond (chosen
                 (note! 'solved 1)
                 (note! 'characters (string-length (lock-file (installation-order root chosen)))))
                (else (note! 'unsolved 1))))))))
