"""While tail callers are kept, loops of tail calls still run in constant space."""
import unittest

from tests.support import HAS_JIT, run_sonde

N = 200_000
LOOPS = {
    "mutual recursion": """
        (define (a n) (if (= n 0) 'done (b (- n 1))))
        (define (b n) (c n))
        (define (c n) (a n))""",
    "a table of 100 states, visited at random": """
        (define seed 1)
        (define (state i)
          (eval `(lambda (n) (if (= n 0) 'done (a (- n 1)))) (interaction-environment)))
        (define states (list->vector (map state (iota 100))))
        (define (a n)
          (set! seed (modulo (+ (* seed 75) 74) 65537))
          ((vector-ref states (modulo seed 100)) n))""",
    "a ring of 60 procedures": """
        (define ring (make-vector 60))
        (do ((i 0 (+ i 1))) ((= i 60))
          (vector-set! ring i
            (eval `(lambda (n) (if (= n 0) 'done ((vector-ref ring ,(modulo (+ i 1) 60)) (- n 1))))
                  (interaction-environment))))
        (define a (vector-ref ring 0))""",
    "apply and call-with-values": """
        (define (a n) (if (= n 0) 'done (apply b (list n))))
        (define (b n) (call-with-values (lambda () (- n 1)) a))""",
    "call/cc": "(define (a n) (if (= n 0) 'done (call/cc (lambda (k) (a (- n 1))))))",
    "a generator": """
        (define (produce) (abort-to-prompt 't) (again))
        (define (again) (produce))
        (define (a n)
          (let next ((n n) (k produce))
            (if (= n 0) 'done (next (- n 1) (call-with-prompt 't (lambda () (k)) values)))))""",
    "a hook on the loop": """
        (use-modules (sonde hooks))
        (define (a n) (if (= n 0) 'done (b (- n 1))))
        (define (b n) (a n))
        (attach-hook 'return (lambda (frame) #f) #:only (list a))""",
}


class TailLoops(unittest.TestCase):
    def test_each_fits_a_small_stack(self):
        for name, program in LOOPS.items():
            for tier in ["off", "on", "eager"] if HAS_JIT else ["off"]:
                with self.subTest(name, tier=tier):
                    result = run_sonde(f"--jit={tier}", "--stress=notes", "--stack-limit=1M", "-c",
                                       f"{program} (display (a {N}))")
                    self.assertEqual((result.stdout, result.stderr), ("done", ""))
