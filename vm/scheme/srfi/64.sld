;;; Test suites. A runner counts results and tells its callbacks; it never writes a log file.

(define-library (srfi 64)
  (gives-way)
  (export test-apply test-approximate test-assert test-begin test-end test-eq test-equal test-eqv
          test-error test-expect-fail test-group test-group-with-cleanup test-log-to-file
          test-match-all test-match-any test-match-name test-match-nth test-on-bad-count-simple
          test-on-bad-end-name-simple test-on-final-simple test-on-group-begin-simple
          test-on-group-end-simple test-on-test-begin-simple test-on-test-end-simple test-passed?
          test-read-eval-string test-result-alist test-result-alist! test-result-clear
          test-result-kind test-result-ref test-result-remove test-result-set! test-runner-aux-value
          test-runner-aux-value! test-runner-create test-runner-current test-runner-factory
          test-runner-fail-count test-runner-get test-runner-group-path test-runner-group-stack
          test-runner-null test-runner-on-bad-count test-runner-on-bad-count!
          test-runner-on-bad-end-name test-runner-on-bad-end-name! test-runner-on-final
          test-runner-on-final! test-runner-on-group-begin test-runner-on-group-begin!
          test-runner-on-group-end test-runner-on-group-end! test-runner-on-test-begin
          test-runner-on-test-begin! test-runner-on-test-end test-runner-on-test-end!
          test-runner-pass-count test-runner-reset test-runner-simple test-runner-skip-count
          test-runner-test-name test-runner-xfail-count test-runner-xpass-count test-runner?
          test-skip test-with-runner)
  (begin
    ;;; Runners.

    (define-record-type test-runner
      (%make-runner)
      test-runner?
      (tallies %tallies %set-tallies!)                      ; Pairs of a result kind and its count.
      (groups %groups %set-groups!)                         ; Innermost first.
      (skips %skips %set-skips!)                            ; Lists of specifiers.
      (expected-failures %expected-failures %set-expected-failures!)
      (selections %selections %set-selections!)             ; A specifier for each test-apply.
      (temporary? %temporary? %set-temporary?!)             ; Whether test-begin installed it.
      (results test-result-alist test-result-alist!)
      (aux-value test-runner-aux-value test-runner-aux-value!)
      (on-test-begin test-runner-on-test-begin test-runner-on-test-begin!)
      (on-test-end test-runner-on-test-end test-runner-on-test-end!)
      (on-group-begin test-runner-on-group-begin test-runner-on-group-begin!)
      (on-group-end test-runner-on-group-end test-runner-on-group-end!)
      (on-bad-count test-runner-on-bad-count test-runner-on-bad-count!)
      (on-bad-end-name test-runner-on-bad-end-name test-runner-on-bad-end-name!)
      (on-final test-runner-on-final test-runner-on-final!))

    ;; It keeps the runner's specifiers from when it began, to restore them when it ends.
    (define-record-type test-group-state
      (%make-group name expected-count count skips expected-failures)
      %group?
      (name %group-name)
      (expected-count %group-expected-count)
      (count %group-count %set-group-count!)
      (skips %group-skips)
      (expected-failures %group-expected-failures))

    (define %kinds
      '((pass . "expected passes")
        (xfail . "expected failures")
        (xpass . "unexpected successes")
        (fail . "unexpected failures")
        (skip . "skipped tests")))

    (define (%checked who runner)
      (%check who 1 runner test-runner? "a test runner")
      runner)

    (define (test-runner-reset runner)
      (%checked 'test-runner-reset runner)
      (%set-tallies! runner (map (lambda (kind) (cons (car kind) 0)) %kinds))
      (%set-groups! runner '())
      (%set-skips! runner '())
      (%set-expected-failures! runner '())
      (%set-selections! runner '())
      (test-result-clear runner))

    (define (%ignore . arguments)
      #f)

    (define (test-runner-null)
      (let ((runner (%make-runner)))
        (test-runner-reset runner)
        (test-runner-on-test-begin! runner %ignore)
        (test-runner-on-test-end! runner %ignore)
        (test-runner-on-group-begin! runner %ignore)
        (test-runner-on-group-end! runner %ignore)
        (test-runner-on-bad-count! runner %ignore)
        (test-runner-on-bad-end-name! runner %ignore)
        (test-runner-on-final! runner %ignore)
        runner))

    (define (%tally who runner kind)
      (cdr (assq kind (%tallies (%checked who runner)))))

    (define (test-runner-pass-count runner) (%tally 'test-runner-pass-count runner 'pass))
    (define (test-runner-fail-count runner) (%tally 'test-runner-fail-count runner 'fail))
    (define (test-runner-xpass-count runner) (%tally 'test-runner-xpass-count runner 'xpass))
    (define (test-runner-xfail-count runner) (%tally 'test-runner-xfail-count runner 'xfail))
    (define (test-runner-skip-count runner) (%tally 'test-runner-skip-count runner 'skip))

    (define (test-runner-group-stack runner)
      (map %group-name (%groups (%checked 'test-runner-group-stack runner))))

    (define (test-runner-group-path runner)
      (reverse (test-runner-group-stack (%checked 'test-runner-group-path runner))))

    (define (test-runner-test-name runner)
      (test-result-ref (%checked 'test-runner-test-name runner) 'test-name ""))

    ;;; The properties of the newest result.

    (define (test-result-ref runner property . optionals)
      (%let-optionals 'test-result-ref 3 optionals ((default #f))
        (let ((entry (assq property (test-result-alist (%checked 'test-result-ref runner)))))
          (if entry (cdr entry) default))))

    (define (test-result-remove runner property)
      (test-result-alist! runner
                          (filter (lambda (entry) (not (eq? (car entry) property)))
                                  (test-result-alist (%checked 'test-result-remove runner)))))

    (define (test-result-set! runner property value)
      (test-result-remove (%checked 'test-result-set! runner) property)
      (test-result-alist! runner (cons (cons property value) (test-result-alist runner))))

    (define (test-result-clear runner)
      (test-result-alist! (%checked 'test-result-clear runner) '()))

    (define (%result-kind who optionals)
      (%let-optionals who 1 optionals ((runner (%runner who)))
        (test-result-ref (%checked who runner) 'result-kind)))

    (define (test-result-kind . runner)
      (%result-kind 'test-result-kind runner))

    (define (test-passed? . runner)
      (and (memq (%result-kind 'test-passed? runner) '(pass xpass)) #t))

    ;;; The simple runner, which prints.

    ;; Suites written for Guile assign to this.
    (define test-log-to-file #f)

    (define (%print . parts)
      (for-each (lambda (part) (display (%shown part))) parts)
      (newline))

    (define (test-on-group-begin-simple runner name count)
      (when (null? (%groups (%checked 'test-on-group-begin-simple runner)))
        (%print "%%%% Starting test " name)))

    (define (test-on-group-end-simple runner) #f)
    (define (test-on-test-begin-simple runner) #f)

    (define (test-on-test-end-simple runner)
      (let ((kind (test-result-kind (%checked 'test-on-test-end-simple runner)))
            (name (test-runner-test-name runner)))
        (when (memq kind '(fail xpass))
          (%print (test-result-ref runner 'source-file) ":" (test-result-ref runner 'source-line)
                  (if (eq? kind 'fail) ": FAIL" ": XPASS") (if (equal? name "") "" " ") name)
          (for-each (lambda (property)
                      (let ((entry (assq property (test-result-alist runner))))
                        (when entry
                          (for-each display (list "  " property ": "))
                          (write (cdr entry))
                          (newline))))
                    '(expected-value actual-value actual-error)))))

    (define (test-on-bad-count-simple runner actual expected)
      (%print "*** The group had " actual " tests, but test-begin announced " expected "."))

    (define (test-on-bad-end-name-simple runner begin-name end-name)
      (%fail 'test-end "the names of test-begin and test-end differ:" begin-name end-name))

    (define (test-on-final-simple runner)
      (for-each (lambda (kind tally)
                  (when (> (cdr tally) 0)
                    (%print "# of " (string-pad-right (cdr kind) 21) (cdr tally))))
                %kinds (%tallies (%checked 'test-on-final-simple runner))))

    (define (test-runner-simple)
      (let ((runner (test-runner-null)))
        (test-runner-on-test-begin! runner test-on-test-begin-simple)
        (test-runner-on-test-end! runner test-on-test-end-simple)
        (test-runner-on-group-begin! runner test-on-group-begin-simple)
        (test-runner-on-group-end! runner test-on-group-end-simple)
        (test-runner-on-bad-count! runner test-on-bad-count-simple)
        (test-runner-on-bad-end-name! runner test-on-bad-end-name-simple)
        (test-runner-on-final! runner test-on-final-simple)
        runner))

    ;;; The current runner.

    (define test-runner-current
      (make-parameter #f (lambda (runner) (and runner (%checked 'test-runner-current runner)))))

    (define test-runner-factory
      (make-parameter test-runner-simple
                      (lambda (factory)
                        (%check-procedure 'test-runner-factory 1 factory)
                        factory)))

    (define (test-runner-create)
      (let ((runner ((test-runner-factory))))
        (%check 'test-runner-create 0 runner test-runner? "the factory to return a test runner")
        runner))

    (define (%runner who)
      (or (test-runner-current)
          (%fail who "there is no test runner; call test-begin first")))

    (define (test-runner-get)
      (%runner 'test-runner-get))

    (define-syntax test-with-runner
      (syntax-rules ()
        ((_ runner body ...)
         (parameterize ((test-runner-current (%checked 'test-with-runner runner))) body ...))))

    ;;; Specifiers. Some count their calls, so all of a list are always called.

    (define (test-match-name name)
      (lambda (runner) (equal? name (test-runner-test-name runner))))

    (define (test-match-nth first . optionals)
      (%let-optionals 'test-match-nth 2 optionals ((count 1))
        (%check-count 'test-match-nth 1 first)
        (%check-count 'test-match-nth 2 count)
        (let ((calls 0))
          (lambda (runner)
            (set! calls (+ calls 1))
            (<= first calls (+ first count -1))))))

    (define (%specifiers who objects)
      (map (lambda (object)
             (cond ((procedure? object) object)
                   ((string? object) (test-match-name object))
                   ((%count? object) (test-match-nth 1 object))
                   (else (%wrong-type who 0 object "a procedure, a test's name or a count"))))
           objects))

    (define (%matches specifiers runner)
      (map (lambda (matches?) (and (matches? runner) #t)) specifiers))

    (define (%any-match? specifiers runner)
      (and (memq #t (%matches specifiers runner)) #t))

    (define (%all-match? specifiers runner)
      (not (memq #f (%matches specifiers runner))))

    (define (%matcher who match? objects)
      (let ((specifiers (%specifiers who objects)))
        (lambda (runner) (match? specifiers runner))))

    (define (test-match-any . objects) (%matcher 'test-match-any %any-match? objects))
    (define (test-match-all . objects) (%matcher 'test-match-all %all-match? objects))

    (define (test-skip . objects)
      (let ((runner (%runner 'test-skip)))
        (%set-skips! runner (cons (%matcher 'test-skip %all-match? objects) (%skips runner)))))

    (define (test-expect-fail . objects)
      (let ((runner (%runner 'test-expect-fail)))
        (%set-expected-failures! runner (cons (%matcher 'test-expect-fail %all-match? objects)
                                              (%expected-failures runner)))))

    (define (test-apply first . rest)
      (cond ((test-runner? first)
             (test-with-runner first (%apply-selected first rest)))
            ((test-runner-current)
             => (lambda (runner) (%apply-selected runner (cons first rest))))
            (else
             (let ((runner (test-runner-create)))
               (apply test-apply runner first rest)
               ((test-runner-on-final runner) runner)))))

    ;; `arguments` are specifiers, and then a thunk.
    (define (%apply-selected runner arguments)
      (let ((reversed (reverse arguments))
            (outer (%selections runner)))
        (unless (and (pair? reversed) (procedure? (car reversed)))
          (%wrong-type 'test-apply 0 arguments "a procedure as the last argument"))
        (let ((inner (if (null? (cdr reversed))
                         outer
                         (cons (%matcher 'test-apply %any-match? (reverse (cdr reversed))) outer))))
          (dynamic-wind (lambda () (%set-selections! runner inner))
                        (car reversed)
                        (lambda () (%set-selections! runner outer))))))

    ;;; Groups.

    (define (%count-in-group! runner)
      (unless (null? (%groups runner))
        (let ((group (car (%groups runner))))
          (%set-group-count! group (+ (%group-count group) 1)))))

    (define (test-begin name . optionals)
      (%let-optionals 'test-begin 2 optionals ((count #f))
        (when count (%check-count 'test-begin 2 count))
        (unless (test-runner-current)
          (test-runner-current (test-runner-create))
          (%set-temporary?! (test-runner-current) #t))
        (let ((runner (test-runner-current)))
          ((test-runner-on-group-begin runner) runner name count)
          (%count-in-group! runner)
          (%set-groups! runner
                        (cons (%make-group name count 0 (%skips runner) (%expected-failures runner))
                              (%groups runner))))))

    (define (test-end . optionals)
      (let ((runner (%runner 'test-end)))
        (when (null? (%groups runner))
          (%fail 'test-end "no group has begun"))
        (%let-optionals 'test-end 1 optionals ((name #f))
          (%end-group runner (car (%groups runner)) name))
        (when (null? (%groups runner))
          ((test-runner-on-final runner) runner)
          (when (%temporary? runner)
            (%set-temporary?! runner #f)
            (test-runner-current #f)))))

    (define (%end-group runner group name)
      (let ((expected (%group-expected-count group)))
        (when (and name (not (equal? name (%group-name group))))
          ((test-runner-on-bad-end-name runner) runner (%group-name group) name))
        (when (and expected (not (= expected (%group-count group))))
          ((test-runner-on-bad-count runner) runner (%group-count group) expected))
        ((test-runner-on-group-end runner) runner)
        (%set-skips! runner (%group-skips group))
        (%set-expected-failures! runner (%group-expected-failures group))
        (%set-groups! runner (cdr (%groups runner)))))

    (define (%run-group name thunk)
      (let ((runner (test-runner-current)))
        (when runner
          (test-result-alist! runner `((test-name . ,name))))
        (if (and runner (%any-match? (%skips runner) runner))
            (%record! runner 'skip)
            (dynamic-wind (lambda () (test-begin name)) thunk (lambda () (test-end name))))))

    (define-syntax test-group
      (syntax-rules ()
        ((_ name body ...) (%run-group name (lambda () body ... (if #f #f))))))

    (define-syntax test-group-with-cleanup
      (syntax-rules ()
        ((_ name body ... cleanup)
         (test-group name
           (let ((clean-up! #f))
             (dynamic-wind (lambda () #f)
                           (lambda () (with-cleanup clean-up! cleanup body ...))
                           (lambda () (when clean-up! (clean-up!)))))))))

    ;; Sets the cleanup before anything runs, but in the scope of the body's definitions.
    (define-syntax with-cleanup
      (syntax-rules ()
        ((_ clean-up! cleanup body ...)
         (let ()
           (define registered (set! clean-up! (lambda () cleanup)))
           body ...
           (if #f #f)))))

    ;;; Tests.

    (define (%record! runner kind)
      (let ((tally (assq kind (%tallies runner))))
        (test-result-set! runner 'result-kind kind)
        (set-cdr! tally (+ (cdr tally) 1))
        (%count-in-group! runner)))

    ;; What is known before a test runs: skip, xfail or #f.
    (define (%forecast runner)
      (let* ((selected? (%all-match? (%selections runner) runner))
             (skipped? (%any-match? (%skips runner) runner)))
        (cond ((or skipped? (not selected?)) 'skip)
              ((%any-match? (%expected-failures runner) runner) 'xfail)
              (else #f))))

    ;; `passes?` takes the runner. The form's first symbol names the kind of test.
    (define (%run-test place form name passes?)
      (let ((runner (%runner (car form))))
        (test-result-alist! runner `(,@(if name `((test-name . ,name)) '())
                                     (source-file . ,(car place))
                                     (source-line . ,(cdr place))
                                     (source-form . ,form)))
        (let ((forecast (%forecast runner)))
          (when forecast
            (test-result-set! runner 'result-kind forecast))
          ((test-runner-on-test-begin runner) runner)
          (%record! runner (case forecast
                             ((skip) 'skip)
                             ((xfail) (if (%survives runner passes?) 'xpass 'xfail))
                             (else (if (%survives runner passes?) 'pass 'fail))))
          ((test-runner-on-test-end runner) runner)
          (if #f #f))))

    (define (%survives runner procedure)
      (guard (condition (#t (test-result-set! runner 'actual-error condition) #f))
        (procedure runner)))

    (define (%noted runner property value)
      (test-result-set! runner property value)
      value)

    (define-syntax run-test
      (syntax-rules ()
        ((_ form name runner passes?)
         (%run-test (%user-place) 'form name (lambda (runner) passes?)))))

    (define-syntax compare
      (syntax-rules ()
        ((_ form name same? expected actual)
         (run-test form name runner
                   (same? (%noted runner 'expected-value expected)
                          (%noted runner 'actual-value actual))))))

    (define-syntax test-assert
      (syntax-rules ()
        ((_ name test)
         (run-test (test-assert name test) name runner (%noted runner 'actual-value test)))
        ((_ test)
         (run-test (test-assert test) #f runner (%noted runner 'actual-value test)))))

    (define-syntax define-comparison
      (syntax-rules ()
        ((_ keyword same?)
         (define-syntax keyword
           (syntax-rules ()
             ((_ name expected actual)
              (compare (keyword name expected actual) name same? expected actual))
             ((_ expected actual)
              (compare (keyword expected actual) #f same? expected actual)))))))

    (define-comparison test-eq eq?)
    (define-comparison test-eqv eqv?)
    (define-comparison test-equal equal?)

    (define (%within margin)
      (lambda (expected actual)
        (or (= expected actual) (<= (magnitude (- expected actual)) margin))))

    (define-syntax test-approximate
      (syntax-rules ()
        ((_ name expected actual margin)
         (compare (test-approximate name expected actual margin) name (%within margin)
                  expected actual))
        ((_ expected actual margin)
         (compare (test-approximate expected actual margin) #f (%within margin) expected actual))))

    ;; A `type` that is not a predicate accepts any condition.
    (define (%raises? runner type thunk)
      (test-result-set! runner 'expected-error type)
      (and (not (%survives runner (lambda (runner) (%noted runner 'actual-value (thunk)) #t)))
           (or (not (procedure? type)) (type (test-result-ref runner 'actual-error)))))

    (define-syntax test-error
      (syntax-rules ()
        ((_ name type test)
         (run-test (test-error name type test) name runner (%raises? runner type (lambda () test))))
        ((_ name-or-type test)
         (let ((given name-or-type))
           (run-test (test-error name-or-type test) (and (string? given) given) runner
                     (%raises? runner (or (string? given) given) (lambda () test)))))
        ((_ test)
         (run-test (test-error test) #f runner (%raises? runner #t (lambda () test))))))

    (define (test-read-eval-string text)
      (%check 'test-read-eval-string 1 text string? "a string")
      (let* ((port (open-input-string text))
             (form (read port)))
        (when (or (eof-object? form) (char? (read-char port)))
          (%wrong-type 'test-read-eval-string 1 text "the text of exactly one form"))
        (eval form (interaction-environment))))))
