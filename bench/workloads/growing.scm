;;; Large heaps and deep stacks. Usage: sonde growing.scm heap|stack SIZE ROUNDS
;;; It builds SIZE megabytes of trees, or SIZE frames, and there makes ROUNDS short lists.

(define (tree depth)
  (if (= depth 0) '() (cons (tree (- depth 1)) (tree (- depth 1)))))

;; A few of the lists are stored in the old trees, as a program's state would be.
(define (churn trees rounds)
  (do ((round 0 (+ round 1))
       (total 0 (+ total (length (iota 100 round)))))
      ((= round rounds) total)
    (when (= 0 (modulo round 64))
      (set-car! (cdr (vector-ref trees (modulo (* round 7919) (vector-length trees))))
                (cons (cadr (vector-ref trees 0)) round)))))

(define (forest megabytes)
  (let ((trees (make-vector (* 16 megabytes))))
    (do ((i 0 (+ i 1))) ((= i (vector-length trees)) trees)
      (vector-set! trees i (tree 12)))))

(define (descend depth rounds)
  (if (= depth 0)
      (churn (forest 1) rounds)
      (let* ((held (list depth))
             (total (descend (- depth 1) rounds)))
        (if (memq depth held) total 0))))

(let ((size (string->number (caddr (command-line))))
      (rounds (string->number (cadddr (command-line)))))
  (display (if (equal? (cadr (command-line)) "heap")
               (churn (forest size) rounds)
               (descend size rounds))))
