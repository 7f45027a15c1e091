;; An R7RS program keeps its dialect, though it imports a module that has Guile's, and so sees 1+.
(import (scheme base) (scheme write) (dialects guiles) (dialects reports))
(write (list "\x41;" '|a b| (1+ 1))) ;=> ("A" |a b| 2)
(newline)
(guiles-view) ;=> ("A;" #{a b}# guile 1 |a)
(newline)
(leave 5)
;status 5
