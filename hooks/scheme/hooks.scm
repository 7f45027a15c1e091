;; The call is not in tail position: frame-previous looks for this frame, below which the
;; program's own begin.
(define (%run-hook handler frame detail)
  (if detail (handler frame detail) (handler frame))
  #t)
