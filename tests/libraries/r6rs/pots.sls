#!r6rs
(library (r6rs pots (2))
  (export (rename (make-pot pot)) pot-size)
  ;; The core has a define-record-type too, which must not hide that of R6RS.
  (import (rnrs records syntactic) (except (guile) raise))
  (define-record-type pot (fields size)))
