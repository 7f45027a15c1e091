"""Retained sizes, against the collector and against the definition of a dominator."""

import os
import random
import re

from tests.heap.common import HERE, HeapCase, names_in, retained

ROUNDS = int(os.environ.get("SONDE_HEAPS", "12"))
NODES = 12  # Few enough that no path is cut for its depth, and no row for its size.
FIELDS = 3
NODE_BYTES = 8 * (2 + FIELDS)


def reachable(graph, without=None):
    found, pending = set(), [0]
    while pending:
        if (node := pending.pop()) not in found and node != without:
            found.add(node)
            pending += graph[node]
    return found


class Sizes(HeapCase):
    def test_a_root_retains_what_a_collection_frees_without_it(self):
        for mode in "--jit=off", "--jit=eager", "--jit=on":
            with self.subTest(mode=mode):
                lines = self.sonde(mode, HERE / "programs/random.scm", ROUNDS).stdout.splitlines()
                sizes = [tuple(map(int, line.split())) for line in lines]
                self.assertEqual([pair for pair in sizes if pair[0] != pair[1]], [])
                self.assertGreater(len(set(sizes)), ROUNDS)

    def test_the_total_is_what_a_collection_keeps(self):
        typed = """(define kept (list (iota 1000) (make-vector 700000) (make-string 9)))
                   ,heap #:report? #f
                   ,heap #:report? #f
                   ,heap #:report? #f
                   ,save all.sonde
                   ,gc"""
        in_use = int(re.search(r"(\d+) bytes in use", self.sonde(input=typed).stdout)[1])
        model = self.model("all.sonde")
        by_type = sum(term["bytes"] for term in model["terms"])
        self.assertEqual(by_type, sum(row["bytes"] for row in model["retainers"]))
        self.assertAlmostEqual(by_type, in_use, delta=1000)  # The commands differ a little.

    def test_each_object_retains_what_it_dominates(self):
        """Each node of a graph has a type of its own, and so a row."""
        chance = random.Random(20)
        graphs = [[chance.sample(range(NODES), chance.randint(1, FIELDS)) for _ in range(NODES)]
                  for _ in range(20 * ROUNDS)]
        source = f"""
            (define types (map (lambda (i) (make-record-type (string->symbol (format #f "n~a" i))
                                                             '(a b c)))
                               (iota {NODES})))
            (define (build graph)
              (let ((nodes (map (lambda (type) ((record-constructor type) #f #f #f)) types)))
                (for-each (lambda (node targets)
                            (for-each (lambda (field target)
                                        (struct-set! node field (list-ref nodes target)))
                                      (iota (length targets)) targets))
                          nodes graph)
                (car nodes)))"""
        for number, graph in enumerate(graphs):
            source += f"\n(define g{number} (build '{graph}))".replace(",", "")
        self.heap(source, "-o", "graphs.sonde")

        model = self.model("graphs.sonde")
        roots, found = [], {}
        for row, size in zip(model["retainers"], retained(model)):
            name = model["terms"][row["term"]]["name"]
            roots.append(name if row["parent"] is None else roots[row["parent"]])
            if re.fullmatch(r"<n\d+>", name) and row["objects"] > 0:
                found[roots[-1], name] = size
        self.assertEqual(found, {
            (f"g{number}", f"<n{node}>"): NODE_BYTES * len(whole - reachable(graph, node))
            for number, graph in enumerate(graphs) for whole in [reachable(graph)]
            for node in whole})

    def test_long_structures_take_neither_quadratic_time_nor_the_c_stack(self):
        """Climbing from each item of `twice` to its dominator would take 10^11 steps."""
        report = self.heap("""
            (define size 450000)
            (define twice (let ((items (map list (iota size)))) (cons items (list->vector items))))
            (define left (do ((n 0 (+ n 1)) (tree '() (cons tree ""))) ((= n size) tree)))
            (define both (do ((n 0 (+ n 1)) (node (cons #f #f) (let ((next (cons node #f)))
                                                                 (set-cdr! node next)
                                                                 next)))
                             ((= n (/ size 2)) node)))""")
        self.assertEqual([name for name in names_in(report) if "→" not in name],
                         ["twice", "left", "both"])
