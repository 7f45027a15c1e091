"""`sonde merge`, and folders as the sums of their recordings."""

import shutil
from collections import Counter

from tests.recording.common import PROFILE, TRACE
from tests.views.made_up import WithRecordings, made_up

PROGRAM = """
(use-modules (sonde profile))
(define (build n) (do ((i 0 (+ i 1)) (l '() (cons i l))) ((= i n) (length l))))
(with-zone (string->symbol (cadr (command-line))) (do ((i 0 (+ i 1))) ((= i 40)) (build 30000)))
"""


class Merging(WithRecordings):
    def model(self, name):
        return self.json("export", name, "--format", "json")

    def answers(self, name, subject, *dropped):
        rows = self.json("query", name, f"({subject})", "--json")
        return Counter(repr({key: row[key] for key in row if key not in dropped}) for row in rows)

    def test_the_sum_has_all_that_its_runs_had(self):
        (self.folder / "a.scm").write_text(PROGRAM)
        names = ["one", "two", "sample"]
        for name in names[:2]:
            self.sonde("profile", "--no-report", "--hz=10000", "-o", name, "a.scm", name)
        shutil.copy(PROFILE, self.folder / "sample")
        self.assertEqual(self.sonde("merge", *names, "-o", "sum"), "")
        for subject, dropped in ("samples", ["time", "unit"]), ("units", ["unit", "percent"]):
            parts = sum((self.answers(name, subject, *dropped) for name in names), Counter())
            self.assertEqual(self.answers("sum", subject, *dropped), parts)

        total, models = self.model("sum"), list(map(self.model, names))
        for table in "samples", "allocations", "collections", "units":
            self.assertEqual(len(total[table]), sum(len(model[table]) for model in models), table)
        self.assertEqual(total["run"]["total"]["nanoseconds"],
                         sum(model["run"]["total"]["nanoseconds"] for model in models))
        self.assertEqual([row["name"] for row in total["procedures"]].count("build"), 1)

    def test_a_run_added_to_itself_has_the_same_code_and_twice_the_cost(self):
        self.sonde("merge", PROFILE, PROFILE, "-o", "sum")
        once, twice = self.model(PROFILE), self.model("sum")
        for table in "sources", "clauses", "zones":
            self.assertEqual(twice[table], once[table])
        self.assertEqual([row["self"]["nanoseconds"] for row in twice["procedures"]],
                         [2 * row["self"]["nanoseconds"] for row in once["procedures"]])
        self.assertEqual(len({unit["number"] for unit in twice["units"]}), 2 * len(once["units"]))

    def rows(self, *runs):
        self.sonde("merge", self.write("runs", *runs), "-o", "sum")
        self.assertEqual(self.sonde("report", "sum"), self.sonde("report", "runs"))
        return [(row["file"], row["self"]["samples"], row["calls"])
                for row in self.model("sum")["procedures"] if row["name"] == "f"]

    def test_a_file_may_move_but_not_change(self):
        self.assertEqual(self.rows(made_up({"f": 1}, file="x/a.scm"), made_up({"f": 2}),
                                   made_up({"f": 4, "g": 1})),
                         [("x/a.scm", 3, None), ("a.scm", 4, None)])

    def test_counts_add_up_only_if_every_run_has_them(self):
        counted = made_up({"f": 1}, calls={"f": 21})
        self.assertEqual(self.rows(counted, counted), [("a.scm", 2, 42)])
        self.assertEqual(self.rows(counted, made_up({"f": 1})), [("a.scm", 2, None)])

    def test_a_run_with_no_sample_keeps_its_time(self):
        self.sonde("profile", "--no-report", "--hz=1", "-o", "short", "-c", "1")
        self.sonde("merge", "short", self.write("long", made_up({"f": 1})), "-o", "sum")
        short, total = (self.model(name)["run"]["total"]["nanoseconds"]
                        for name in ("short", "sum"))
        self.assertAlmostEqual(total, short + 10**6, delta=1000)

    def test_a_folder_stands_for_its_recordings_alone(self):
        self.write("runs", made_up({"f": 1}), made_up({"f": 2}))
        for other in "notes.txt", ".hidden.sonde":
            self.write(f"runs/{other}", b"text")
        self.assertIn("Sample count: 3\n", self.sonde("report", "runs/"))

    def test_a_partial_run_is_added_with_a_warning(self):
        whole = made_up({"f": 1})
        text = self.sonde("merge", self.write("runs", whole, whole[:-1], whole[:-1]), "-o", "sum")
        self.assertRegex(text, r"the sum is partial: runs/1.sonde: it is cut short.* 1 more\)\n")
        self.assertIn("Sample count: 3\n", self.sonde("report", "sum"))

    def test_refusals_leave_every_file_as_it_was(self):
        run = made_up({"f": 1})
        self.write("runs", run, run)
        self.write("wall.sonde", made_up({"f": 1}, mode=1))
        self.write("old.sonde", run)
        (self.folder / "empty").mkdir()
        for operands, words in [
                (["runs", "wall.sonde"], "cannot add wall.sonde: it has wall-clock time"),
                (["runs", TRACE], "it is a call trace"),
                (["runs", "empty"], "cannot read empty: it is a folder with no file named *.sonde"),
                (["runs", "absent"], "absent: No such file"),
                (["runs", "old.sonde"], "an input")]:
            self.assertIn(words, self.sonde("merge", *operands, "-o", "old.sonde", status=1))
        self.assertIn("an input", self.sonde("merge", "runs", "-o", "runs/1.sonde", status=1))
        self.assertIn("merge needs -o", self.sonde("merge", "runs", status=2))
        for name in "old.sonde", "runs/1.sonde":
            self.assertEqual((self.folder / name).read_bytes(), run)
