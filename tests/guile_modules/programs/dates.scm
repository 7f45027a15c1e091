(use-modules (srfi srfi-19))

(define (show . values) (write values) (newline))

(define launch (make-date 500000000 59 30 23 28 2 2024 3600))
(define moment (date->time-utc launch))
(define later (time-utc->date (add-duration moment (make-time time-duration 0 (* 2 86400))) 0))

(show (time-second moment) (date->julian-day launch) (date-week-day launch) (date-year-day later))
(show (map (lambda (template) (date->string later template))
           '("~4" "~Y-~m-~d ~H:~M:~S.~N" "~A ~e ~B, week ~V" "~a ~b ~I~p ~z" "~s")))
(show (date->string (string->date "2001-09-09 01:46:40 +0000" "~Y-~m-~d ~H:~M:~S ~z") "~s")
      (date-month (string->date "3 March 1999" "~d ~B ~Y")))
(show (time-second (time-utc->time-tai moment)) (time<? moment (date->time-utc later))
      (time-difference (date->time-utc later) moment) launch)
(show (time? (current-time)) (date? (current-date)))
