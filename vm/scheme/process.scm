;;; Ending the program; the rest of (scheme process-context) is in vm/builtins/system/process.c.

(define exit
  (case-lambda
    (()
     (%unwind-all)
     (emergency-exit))
    ((status)
     (%unwind-all)
     (emergency-exit status))))
