;; Calls `thunk` for as many seconds of CPU time as the command line says.
(define (repeat thunk)
  (let ((end (* (string->number (cadr (command-line))) internal-time-units-per-second)))
    (do () ((> (get-internal-run-time) end))
      (thunk))))
