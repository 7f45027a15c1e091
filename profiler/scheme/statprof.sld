;;; Guile's statistical profiler, over Sonde's. Each start and stop is one run, added to a sum.
;;; A run takes up the clock's period where the last left it, so short ones are sampled too.

(define-library (statprof)
  (export statprof gcprof with-statprof
          statprof-active? statprof-start statprof-stop statprof-reset
          statprof-accumulated-time statprof-sample-count
          statprof-display statprof-display-anomalies
          statprof-fetch-stacks statprof-fetch-call-tree
          statprof-fold-call-data statprof-proc-call-data
          statprof-call-data-name statprof-call-data-calls statprof-call-data-cum-samples
          statprof-call-data-self-samples statprof-call-data->stats
          statprof-stats-proc-name statprof-stats-proc-source statprof-stats-%-time-in-proc
          statprof-stats-cum-secs-in-proc statprof-stats-self-secs-in-proc statprof-stats-calls
          statprof-stats-self-secs-per-call statprof-stats-cum-secs-per-call)
  (import (only (srfi 1) append-map delete-duplicates filter-map))
  (begin
    (define (%field name row) (cdr (assq name row)))

    ;; Guile takes any rate, and delivers what it can.
    (define (%rate hz) (max 1 (min 10000 (exact (round hz)))))

    (define (%style style) (if (eq? style 'anomalies) 'flat style))

    ;;; Profiling a thunk.

    (define* (statprof thunk #:key (loop 1) (hz 997) count-calls? full-stacks?
                       (port (current-output-port)) (display-style 'flat))
      (%check-procedure 'statprof 1 thunk)
      (call-with-profile thunk #:loop loop #:hz (%rate hz) #:count-calls? (and count-calls? #t)
                         #:port port #:display-style (%style display-style)))

    (define* (gcprof thunk #:key (loop 1) full-stacks? (port (current-output-port)))
      (%check-procedure 'gcprof 1 thunk)
      (call-with-profile thunk #:mode 'alloc #:loop loop #:port port))

    (define-syntax with-statprof
      (lambda (form)
        (let split ((rest (syntax-case form () ((_ . rest) #'rest))) (options '()))
          (syntax-case rest ()
            ((key value . more)
             (keyword? (syntax->datum #'key))
             (split #'more (append options (list #'key #'value))))
            ((body1 body ...)
             #`(statprof (lambda () body1 body ...) #,@options))))))

    ;;; Starting and stopping.

    (define %sum #f)
    (define %run #f)
    (define %starts 0)
    (define %hz 997)
    (define %counting? #f)

    (define (statprof-active?) (> %starts 0))

    (define* (statprof-reset seconds microseconds count-calls? #:optional full-stacks?)
      (%check 'statprof-reset 1 seconds real? "a number")
      (%check 'statprof-reset 2 microseconds real? "a number")
      (%require-stopped 'statprof-reset)
      (set! %hz (%rate (/ 1000000 (max 1 (+ (* seconds 1000000) microseconds)))))
      (set! %counting? (and count-calls? #t))
      (set! %sum (%make-profile-sum)))

    (define (statprof-start)
      (unless %sum (set! %sum (%make-profile-sum)))
      (unless (statprof-active?)
        (set! %run (%profile-begin %sum #:hz %hz #:count-calls? %counting? #:report? #f)))
      (set! %starts (+ %starts 1)))

    (define (statprof-stop)
      (when (= %starts 1)
        (%profile-finish %run)
        (%profile-merge! %sum (%profile-of-run %run))
        (set! %run #f))
      (set! %starts (max 0 (- %starts 1))))

    (define (%require-stopped who)
      (when (statprof-active?)
        (error (format #f "~a: the profiler is running; call statprof-stop first" who))))

    (define (%results who)
      (or %sum (error (format #f "~a: there is no profile yet; call statprof-start first" who))))

    (define (%total who name)
      (+ (%field name (profile-totals (%results who)))
         (if %run (%field name (profile-totals (%profile-of-run %run))) 0)))

    (define (statprof-accumulated-time)
      (let ((ticked (%total 'statprof-accumulated-time 'total)))
        (if %run ticked (+ ticked (%profile-unticked %sum)))))

    (define (statprof-sample-count) (%total 'statprof-sample-count 'samples))

    (define* (statprof-display #:optional port #:key (style 'flat))
      (profile-report (%results 'statprof-display)
                      #:port (or port (current-output-port)) #:display-style (%style style)))

    ;; The check is of calls, which cannot be miscounted here, so only the totals are left.
    (define (statprof-display-anomalies)
      (format #t "Total time: ~a~%Sample count: ~a~%"
              (statprof-accumulated-time) (statprof-sample-count)))

    ;;; Stacks.

    (define (%place row)
      (let ((source (%field 'source row)))
        (and source (apply format #f "~a:~a:~a" source))))

    (define (%label frame)
      (let ((name (symbol->string (%field 'name frame))) (place (%place frame)))
        (if place (string-append name " at " place) name)))

    ;; Pairs of a count of samples and a list of labels, newest first.
    (define (%stacks who)
      (filter-map (lambda (row)
                    (and (> (%field 'samples row) 0)
                         (cons (%field 'samples row) (map %label (%field 'stack row)))))
                  (%profile:profile-stacks (%results who))))

    (define (statprof-fetch-stacks)
      (append-map (lambda (stack) (make-list (car stack) (cdr stack)))
                  (%stacks 'statprof-fetch-stacks)))

    ;; A node is (label count node ...).
    (define (%add-path! node count labels)
      (set-car! (cdr node) (+ (cadr node) count))
      (when (pair? labels)
        (unless (assoc (car labels) (cddr node))
          (set-cdr! (cdr node) (cons (list (car labels) 0) (cddr node))))
        (%add-path! (assoc (car labels) (cddr node)) count (cdr labels))))

    (define (%sort-tree node)
      (cons* (car node) (cadr node)
             (sort (map %sort-tree (cddr node)) (lambda (a b) (> (cadr a) (cadr b))))))

    (define* (statprof-fetch-call-tree #:key precise?)
      (let ((root (list #t 0)))
        (for-each (lambda (stack) (%add-path! root (car stack) (reverse (cdr stack))))
                  (%stacks 'statprof-fetch-call-tree))
        (%sort-tree root)))

    ;;; Procedures.

    (define-record-type call-data
      (%make-call-data name source calls cum-samples self-samples percent cumulative self)
      %call-data?
      (name statprof-call-data-name)
      (source statprof-stats-proc-source)
      (calls statprof-call-data-calls)
      (cum-samples statprof-call-data-cum-samples)
      (self-samples statprof-call-data-self-samples)
      (percent statprof-stats-%-time-in-proc)
      (cumulative statprof-stats-cum-secs-in-proc)
      (self statprof-stats-self-secs-in-proc))

    ;; From each label to the samples that have it anywhere on their stacks.
    (define (%cumulative-samples who)
      (let ((table (make-hash-table)))
        (for-each (lambda (stack)
                    (for-each (lambda (label)
                                (hash-set! table label (+ (hash-ref table label 0) (car stack))))
                              (delete-duplicates (cdr stack))))
                  (%stacks who))
        table))

    (define (%call-data who . selection)
      (%require-stopped who)
      (let ((samples (%cumulative-samples who))
            (total (%total who 'total)))
        (map (lambda (row)
               (%make-call-data (%field 'name row) (%place row) (%field 'calls row)
                                (hash-ref samples (%label row) 0) (%field 'samples row)
                                (if (zero? total) 0. (* 100 (/ (%field 'self row) total)))
                                (%field 'cumulative row) (%field 'self row)))
             (apply profile-rows (%results who) selection))))

    (define (statprof-fold-call-data procedure initial)
      (%check-procedure 'statprof-fold-call-data 1 procedure)
      (fold procedure initial (%call-data 'statprof-fold-call-data)))

    (define (statprof-proc-call-data procedure)
      (%check-procedure 'statprof-proc-call-data 1 procedure)
      (let ((found (%call-data 'statprof-proc-call-data #:only procedure)))
        (and (pair? found) (car found))))

    ;; One record serves as both.
    (define (statprof-call-data->stats data)
      (%check 'statprof-call-data->stats 1 data %call-data? "call data")
      data)

    (define statprof-stats-proc-name statprof-call-data-name)
    (define statprof-stats-calls statprof-call-data-calls)

    (define (%per-call seconds stats)
      (let ((calls (statprof-stats-calls stats)))
        (and calls (/ seconds (max calls 1)))))

    (define (statprof-stats-self-secs-per-call stats)
      (%per-call (statprof-stats-self-secs-in-proc stats) stats))

    (define (statprof-stats-cum-secs-per-call stats)
      (%per-call (statprof-stats-cum-secs-in-proc stats) stats))))
