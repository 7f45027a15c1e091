;; A script that starts by using modules has Guile's dialect, but an R7RS library keeps its own.
(use-modules (dialects reports))
(write (list "\x41;" (string->symbol "a b"))) ;=> ("A;" #{a b}#)
(newline)
(reports-view) ;=> ("A" |a b| other 1 |a b|)
(newline)
