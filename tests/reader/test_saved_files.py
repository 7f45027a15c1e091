"""Source files as people save them give the same results and positions."""

import pathlib
import tempfile
import unittest

from tests.support import run_sonde

PROGRAM = '(define größe "a\nb") ; é\n(write größe)\n\t(list "λ" (car 5))\n'.encode()
FAULT = "x.scm:4:12: car: expected a pair as argument 1, got 5"


def run(text):
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "x.scm").write_bytes(text)
        result = run_sonde("x.scm", cwd=folder)
    return result.returncode, result.stdout, result.stderr.partition("\n")[0]


class SavedFiles(unittest.TestCase):
    def test_ways_of_saving(self):
        variants = {
            "clean": PROGRAM,
            "CRLF": PROGRAM.replace(b"\n", b"\r\n"),
            "CR": PROGRAM.replace(b"\n", b"\r"),
            "byte order mark": b"\xef\xbb\xbf" + PROGRAM,
            "no final newline": PROGRAM.rstrip(),
            "form feed": PROGRAM.replace(b"(write", b"\f(write"),
            "no-break space": PROGRAM.replace(b"(write ", "(write\u00a0".encode()),
        }
        for name, text in variants.items():
            with self.subTest(name):
                self.assertEqual(run(text), (1, '"a\\nb"', FAULT))

    def test_script_headers(self):
        for header in [b"#!/usr/bin/env sonde\n", b"#! /bin/sonde\r\n", b"#!/bin/sh\nexec (\n!#\n"]:
            with self.subTest(header):
                self.assertEqual(run(header + b"(display 1)"), (0, "1", ""))

    def test_nothing_to_run(self):
        for text in [b"", b"\xef\xbb\xbf", b"; only a comment", b"#!/bin/sonde"]:
            with self.subTest(text):
                self.assertEqual(run(text), (0, "", ""))

    def test_faults_name_their_place(self):
        not_utf8 = "is not UTF-8; save the text as UTF-8"
        faults = {
            '1\n"café"'.encode("latin-1"): f"2:5: the byte 0xE9 {not_utf8}",
            "(car 1)".encode("utf-16"): f"1:1: the byte 0xFF {not_utf8}",
            "(car 1)".encode("utf-16-le"): "1:2: unexpected control character U+0000",
            b"1\n(define (f)\n  (g)\n(define (h) 2)\n": "2:1: this ( is never closed",
            b'(display "a)\n': '1:10: this " is never closed',
            b"1 #| #| |#\n": "1:3: this #| is never closed",
            b"1 '": "1:3: expected a datum after this '",
        }
        for text, message in faults.items():
            with self.subTest(text):
                self.assertEqual(run(text), (1, "", "x.scm:" + message))
