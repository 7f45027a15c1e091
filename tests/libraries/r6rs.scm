;; R6RS's libraries are found in .sls files, and `library` is still free as a name.
(import (library (r6rs pots (or (1) (2)))) (only (srfi :1) last) (rnrs base) (scheme write))

(define (shelf) library)
(define library (list (pot 1) (pot 2)))
(display (pot-size (last (shelf))))  ;=> 2
