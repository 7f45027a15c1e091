(define-library (files counter)
  (import (scheme base))
  (export next!)
  (begin
    (define secret 40)
    (define (next! step)
      (set! secret (+ (abs step) secret))
      secret)))
