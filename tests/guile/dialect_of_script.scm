;; A script that starts by using modules has Guile's dialect, but an R7RS library keeps its own.
(use-modules (dialects reports))
(write (list "\x41;" (string->symbol "a b"))) ;=> ("A;" #{a b}#)
(newline)
(reports-view) ;=> ("A" |a b| other 1 |a b|)
(newline)

;; A module whose header is made by a macro has the dialect of its importer until then.
(use-modules (dialects late))
(write late-text) ;=> "A;"
(newline)
