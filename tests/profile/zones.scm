;;; The zone follows control wherever it goes. Samples take theirs from the same place.
(use-modules (sonde profile) (ice-9 control))

(define (show . items) (write items) (newline))

(show (current-zone) (with-zone 'a (current-zone)) (current-zone))          ;=> (#f a #f)
(with-zone 'a (show (with-zone 'b (current-zone)) (current-zone)))          ;=> (b a)
(call-with-values (lambda () (with-zone 'a (define x 1) (values x 2))) show) ;=> (1 2)
(call-with-values (lambda () (with-zone 'a (values))) show)                 ;=> ()

;; Escapes and raises. A handler runs in the zone of the raise, and a winder in its own.
(with-zone 'a (show (call/cc (lambda (k) (with-zone 'b (k 1)))) (current-zone))) ;=> (1 a)
(with-zone 'a (guard (e (#t (show (current-zone)))) (with-zone 'b (raise 1))))   ;=> (a)
(show (with-exception-handler (lambda (e) (current-zone))
        (lambda () (with-zone 'b (raise-continuable 1)))))                  ;=> (b)
(let/ec out
  (with-zone 'a
    (dynamic-wind list
                  (lambda () (with-zone 'b (out)))
                  (lambda () (show (current-zone))))))                      ;=> (a)

;; Re-entry.
(let ((again #f) (seen '()))
  (with-zone 'a
    (call/cc (lambda (k) (set! again k)))
    (set! seen (cons (current-zone) seen)))
  (set! seen (cons (current-zone) seen))
  (when (< (length seen) 4) (with-zone 'b (again #f)))
  (show (reverse seen)))                                                    ;=> ((a #f a #f))

;; A delimited continuation brings the zones inside its prompt, and takes the rest from its caller.
(define resume
  (with-zone 'gone
    (reset (let ((inside (with-zone 'kept (shift k k) (current-zone))))
             (list inside (current-zone))))))
(show (resume #f) (with-zone 'new (resume #f)) (current-zone)) ;=> ((kept #f) (kept new) #f)

;; Zones and parameters share a list, and leave each other alone.
(define p (make-parameter 0))
(with-zone 'a
  (parameterize ((p 1))
    (show (with-zone 'b (list (p) (current-zone))) (p) (current-zone))))    ;=> ((1 b) 1 a)

(define (nest n) (if (= n 0) (current-zone) (with-zone (if (odd? n) 'odd 'even) (nest (- n 1)))))
(show (nest 2000) (current-zone))                                           ;=> (odd #f)

(guard (e (#t (show (error-object-message e) (error-object-irritants e))))
  (with-zone "a" 1))                            ;=> ("with-zone: expected a symbol, got" ("a"))
