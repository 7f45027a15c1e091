;;; Guile's traps, as layers over hooks and the table of traps; see watchers.scm.

(define-library (system vm traps)
  (export trap-at-procedure-call trap-in-procedure trap-instructions-in-procedure
          trap-at-procedure-ip-in-range trap-at-source-location trap-frame-finish
          trap-in-dynamic-extent trap-calls-in-dynamic-extent trap-instructions-in-dynamic-extent
          trap-calls-to-procedure trap-matching-instructions)
  (begin
    ;; Checks the arguments that all of these traps have, and gives the test for their frames.
    (define (frame-test who current-frame our-frame? procedure . handlers)
      (apply %check-procedures who 1 procedure handlers)
      (refuse-current-frame who current-frame)
      (or our-frame? (lambda (frame) (eq? (%frame-procedure frame) procedure))))

    (define (refuse-current-frame who frame)
      (when frame
        (%fail who "#:current-frame cannot be had: a trap sees the calls that begin after it")))

    (define (instructions-while active? handler only)
      (%event-watcher 'next-instruction (lambda (frame) (when (active?) (handler frame))) only))

    (define* (trap-at-procedure-call procedure handler #:key our-frame?)
      (define ours? (frame-test 'trap-at-procedure-call #f our-frame? procedure handler))
      (%make-trap (%frame-follower (and (not our-frame?) procedure)
                                   (lambda (event frame calls depth)
                                     (when (and (eq? event 'apply) (ours? frame))
                                       (handler frame))))))

    ;; A call's note says whether it is ours. The trap is inside while such a call is the newest.
    (define (procedure-follower ours? enter-handler exit-handler)
      (lambda ()
        (define inside? #f)
        (define (enter! frame)
          (set! inside? #t)
          (enter-handler frame))
        (define (exit! frame)
          (when inside?
            (set! inside? #f)
            (exit-handler frame)))
        ((%frame-follower
          #f
          (lambda (event frame calls depth)
            (case event
              ((apply)
               (exit! frame)
               (%set-call-note! (car calls) (ours? frame))
               (when (%call-note (car calls))
                 (enter! frame)))
              ((return) (exit! frame))
              ((pop-frame)
               (exit! frame)
               (when (and (> depth 1) (%call-note (cadr calls)))
                 (enter! (or (frame-previous frame) frame))))))))))

    (define* (trap-in-procedure procedure enter-handler exit-handler #:key current-frame our-frame?)
      (%make-trap (procedure-follower (frame-test 'trap-in-procedure current-frame our-frame?
                                                  procedure enter-handler exit-handler)
                                      enter-handler
                                      exit-handler)))

    (define* (trap-instructions-in-procedure procedure next-handler exit-handler
                                             #:key current-frame our-frame?)
      (define ours? (frame-test 'trap-instructions-in-procedure current-frame our-frame?
                                procedure next-handler exit-handler))
      (define inside? #f)
      (%make-trap
       (%join-watchers
        (procedure-follower ours?
                            (lambda (frame) (set! inside? #t))
                            (lambda (frame) (set! inside? #f) (exit-handler frame)))
        (instructions-while (lambda () inside?) next-handler (and (not our-frame?) procedure)))))

    (define (trap-at-procedure-ip-in-range . arguments)
      (%fail 'trap-at-procedure-ip-in-range
             "instructions have no addresses; use trap-at-source-location"))

    (define* (trap-at-source-location file line handler #:key current-frame)
      (%check-procedures 'trap-at-source-location 3 handler)
      (refuse-current-frame 'trap-at-source-location current-frame)
      (%traps:trap-at-source-location file line)
      (%make-trap (lambda ()
                    (let ((hook (%attach-line-hook file line handler)))
                      (lambda () (detach-hook hook))))))

    (define (trap-frame-finish frame return-handler abort-handler)
      (%check-procedures 'trap-frame-finish 2 return-handler abort-handler)
      (%make-trap (%finish-watcher 'trap-frame-finish frame return-handler abort-handler)))

    ;; Tells `handler` of `enter`, and then `leave` or `abort`, for the outermost call that is ours;
    ;; and of each `apply` and `return` within that, with a depth that counts from 1.
    (define (extent-follower ours? only handler)
      (lambda ()
        (define base #f)
        ((%frame-follower
          only
          (lambda (event frame calls depth)
            (cond ((not base)
                   (when (and (eq? event 'apply) (ours? frame))
                     (set! base depth)
                     (handler 'enter frame 0)))
                  ((memq event '(apply return))
                   (let ((leaving? (and (eq? event 'return) (= depth base))))
                     (let ((inner-depth (max 1 (- depth base))))
                       (when leaving?
                         (set! base #f))
                       (handler event frame inner-depth))
                     (when leaving?
                       (handler 'leave frame 0))))
                  ((and (eq? event 'pop-frame) (= depth base))
                   (set! base #f)
                   (handler 'abort frame 0))))))))

    (define* (trap-in-dynamic-extent procedure enter-handler return-handler abort-handler
                                     #:key current-frame our-frame?)
      (%make-trap (extent-follower (frame-test 'trap-in-dynamic-extent current-frame our-frame?
                                               procedure enter-handler return-handler abort-handler)
                                   (and (not our-frame?) procedure)
                                   (lambda (event frame depth)
                                     (case event
                                       ((enter) (enter-handler frame))
                                       ((leave) (return-handler frame))
                                       ((abort) (abort-handler frame)))))))

    (define* (trap-calls-in-dynamic-extent procedure apply-handler return-handler
                                           #:key current-frame our-frame?)
      (%make-trap (extent-follower (frame-test 'trap-calls-in-dynamic-extent current-frame
                                               our-frame? procedure apply-handler return-handler)
                                   #f
                                   (lambda (event frame depth)
                                     (case event
                                       ((apply) (apply-handler frame depth))
                                       ((return) (return-handler frame depth)))))))

    (define* (trap-instructions-in-dynamic-extent procedure next-handler
                                                  #:key current-frame our-frame?)
      (define ours? (frame-test 'trap-instructions-in-dynamic-extent current-frame our-frame?
                                procedure next-handler))
      (%make-trap
       (lambda ()
         (define inside? #f)
         ((%join-watchers (extent-follower ours?
                                           (and (not our-frame?) procedure)
                                           (lambda (event frame depth)
                                             (set! inside? (not (memq event '(leave abort))))))
                          (instructions-while (lambda () inside?) next-handler #f))))))

    ;; As in Guile, a tail call goes a level deeper, and its frame returns once for each level. A
    ;; call's note is the depth at which its frame began.
    (define (trap-calls-to-procedure procedure apply-handler return-handler)
      (%check-procedures 'trap-calls-to-procedure 1 procedure apply-handler return-handler)
      (%make-trap
       (lambda ()
         (define level 0)
         ((%frame-follower
           procedure
           (lambda (event frame calls depth)
             (case event
               ((push-frame) (%set-call-note! (car calls) level))
               ((apply)
                (set! level (+ level 1))
                (apply-handler frame (- level 1)))
               ((return)
                (while (> level (%call-note (car calls)))
                  (set! level (- level 1))
                  (return-handler frame level)))
               ((pop-frame) (set! level (%call-note (car calls)))))))))))

    (define (trap-matching-instructions matches? handler)
      (%check-procedures 'trap-matching-instructions 1 matches? handler)
      (%make-trap (%event-watcher 'next-instruction
                                  (lambda (frame) (when (matches? frame) (handler frame)))
                                  #f)))))

(define-library (system vm trap-state)
  (export add-trap! add-trap-at-procedure-call! add-trace-at-procedure-call!
          %traps:add-trap-at-source-location! add-ephemeral-trap-at-frame-finish!
          add-ephemeral-stepping-trap! (rename trap-numbers list-traps) %traps:trap-name
          trap-enabled? enable-trap! disable-trap! delete-trap!
          with-default-trap-handler install-trap-handler!)
  (begin
    (define (trap-numbers)
      (map car (list-traps)))

    (define (trap-enabled? number)
      (and=> (assv number (list-traps)) cadr))

    (define (add-trap! trap name)
      (%check-procedures 'add-trap! 1 trap)
      (unless (string? name)
        (%wrong-type 'add-trap! 2 name "a string"))
      (%add-custom-trap! (lambda (on?) (set! trap (trap))) name))

    (define (add-trace-at-procedure-call! procedure)
      (%check-procedures 'add-trace-at-procedure-call! 1 procedure)
      (add-tracepoint! procedure))

    ;; The follower lets a handler wait for the frame's return. It comes first, so that it knows of
    ;; each call before the breakpoint does, and goes at the first call after the breakpoint has.
    (define (add-trap-at-procedure-call! procedure)
      (%check-procedures 'add-trap-at-procedure-call! 1 procedure)
      (letrec* ((stop ((%frame-follower procedure
                                        (lambda (event frame calls depth)
                                          (unless (%traps:trap-name number)
                                            (stop))))))
                (number (%add-breakpoint! procedure)))
        number))

    ;; Runs the watcher that `make-watcher` makes of a handler, until that is first called.
    (define (add-ephemeral-trap! make-watcher handler)
      (letrec ((stop ((make-watcher (lambda (frame) (stop) (handler frame))))))
        (if #f #f)))

    (define (add-ephemeral-trap-at-frame-finish! frame handler)
      (%check-procedures 'add-ephemeral-trap-at-frame-finish! 2 handler)
      (add-ephemeral-trap!
       (lambda (fire) (%finish-watcher 'add-ephemeral-trap-at-frame-finish! frame fire fire))
       handler))

    (define (frame-depth frame)
      (do ((frame frame (frame-previous frame))
           (depth 0 (+ depth 1)))
          ((not frame) depth)))

    (define* (add-ephemeral-stepping-trap! frame handler #:key (into? #t) instruction?)
      (define source (frame-source frame))
      (define depth (and (not into?) (frame-depth frame)))
      (define (has-arrived? frame)
        (and (or instruction? (not (equal? (frame-source frame) source)))
             (or into? (<= (frame-depth frame) depth))))
      (%check-procedures 'add-ephemeral-stepping-trap! 2 handler)
      (add-ephemeral-trap!
       (lambda (fire)
         (%event-watcher 'next-instruction
                         (lambda (frame) (when (has-arrived? frame) (fire frame)))
                         #f))
       handler))

    ;; The handler of breakpoints, or #f for that of the REPL.
    (define installed #f)

    (define (install! handler)
      (set! installed handler)
      (%set-trap-handler! (and handler
                               (lambda (frame number)
                                 (handler frame number (%traps:trap-name number))))))

    (define (install-trap-handler! handler)
      (%check-procedures 'install-trap-handler! 1 handler)
      (install! handler)
      handler)

    ;; With #f for a handler, breakpoints do nothing.
    (define (with-default-trap-handler handler thunk)
      (define inner (or handler (lambda (frame number name) #f)))
      (define level (if handler (length (filter cadr (list-traps))) 0))
      (define (swap!)
        (let ((outer installed))
          (install! inner)
          (set! inner outer)
          (set! level (%vm:set-vm-trace-level! level))))
      (%check-procedures 'with-default-trap-handler 1 inner thunk)
      (dynamic-wind swap! thunk swap!))))
