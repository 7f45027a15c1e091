"""Where libraries are looked for."""

import unittest

from tests.support import new_folder, run_sonde


class SearchPath(unittest.TestCase):
    def setUp(self):
        self.root = new_folder(self)
        self.write("app/main.scm", "(import (scheme write) (my lib 1)) (display origin)")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def add_library(self, name):
        self.write(name, f"""(define-library (my lib 1) (export origin) (import (scheme base))
                               (begin (define origin "{name}")))""")

    def run_main(self, *options):
        result = run_sonde(*options, "app/main.scm", cwd=self.root)
        return result.stdout + result.stderr.partition("\n")[0]

    def test_order(self):
        for name in ["app/my/lib/1.sld", "b/my/lib/1.sld", "a/my/lib/1.scm", "a/my/lib/1.sld"]:
            self.add_library(name)
            self.assertEqual(self.run_main("-L", "a", "-L", "b/"), name)

    def test_missing_library_lists_the_paths(self):
        self.assertEqual(self.run_main("-L", "a"),
                         "app/main.scm:1:24: no library (my lib 1): looked for a/my/lib/1.sld, "
                         "a/my/lib/1.scm, app/my/lib/1.sld, app/my/lib/1.scm, "
                         "and in Guile's folders")

    def test_a_change_of_directory_loses_no_file(self):
        self.write("app/part.scm", '(display "part ")')
        self.write("app/near.scm", '(define-module (near)) (chdir "/usr") (use-modules (nearer))')
        self.write("app/nearer.scm", '(define-module (nearer)) (display "nearer ")')
        self.write("a/loose.scm", '(display "loose ")')
        self.add_library("a/my/lib/1.sld")
        self.write("app/main.scm", """(chdir "/") (load "part.scm") (include "part.scm")
            (use-modules (near)) (load-from-path "loose") (import (my lib 1))
            (display origin) (display " ") (display (current-filename))""")
        self.assertEqual(self.run_main("-L", "a"),
                         f"part part nearer loose a/my/lib/1.sld {self.root}/app/main.scm")

    def test_files_of_one_name_and_text_have_their_own_neighbours(self):
        for folder in "ab":
            self.write(f"{folder}/in/same.scm", '(include "own.scm")')
            self.write(f"{folder}/in/own.scm", f'(display "{folder}")')
        self.write("app/main.scm", """(chdir "a") (primitive-load "in/same.scm")
                                      (chdir "../b") (primitive-load "in/same.scm")""")
        self.assertEqual(self.run_main(), "ab")
