#!r6rs
(library (garden plots (1 2))
  (export plot make-plot plot? plot-area (rename (double twice) (plot-name name-of)) swap!)
  (import (for (rnrs (6)) run expand) (only (srfi :1 lists) first))

  (define-record-type plot
    (fields name (mutable area))
    (protocol (lambda (new) (lambda (name width depth) (new name (* width depth))))))

  (define (double x) (first (list (* 2 x))))

  (define-syntax swap!
    (lambda (form)
      (syntax-case form ()
        [(_ a b) #'(let ([held a]) (set! a b) (set! b held))]))))
