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
        for header in [b"#!/usr/bin/env sonde\n", b"#! /bin/sonde\r\n", b"#!/bin/sh\nexec (\n!#\n",
                       b'#!/bin/sh\nexec guile -s "$0" "$@" # !#\n',
                       b'#!/bin/sh\r\n# caf\xe9\r\nexec guile "$0" !# \r\n']:
            with self.subTest(header):
                self.assertEqual(run(header + b"(display 1)"), (0, "1", ""))

    def test_a_header_of_one_line_swallows_no_code(self):
        for rest in [b"#!\na comment\n!#\n", b"#! a comment !#\n", b"; so !#\n",
                     b"(list) ; so !#\n", b'"a !# b"\n']:
            with self.subTest(rest):
                self.assertEqual(run(b"#!/usr/bin/env sonde\n(display 1)\n" + rest), (0, "1", ""))

    def test_comments_may_hold_any_byte(self):
        for comment in ["; café\n", ";é\n", "#| © #| é|# ÿ|#", "#! é!#", '#;"é"', "#;(é #\\é)",
                        "#;#;é é ", ";; coding: utf-8, é\n"]:
            with self.subTest(comment):
                self.assertEqual(run(f"1 {comment}(display 1)".encode("latin-1")), (0, "1", ""))

    def test_declared_encodings(self):
        for header, encoding, text in [
            (";; -*- coding: iso-8859-1 -*-\n", "latin-1", "café"),
            (";;; Title.\r\n;;; -*- mode: scheme; coding: windows-1252; -*-\r\n", "cp1252", "5 €"),
            ("#!/bin/sh\n-*- coding: koi8-r -*-\n!#\n", "koi8-r", "да"),
            ("; vim: set encoding=shift_jis\n", "shift_jis", "表"),
            (";; coding: iso-8859-1\n", "utf-8-sig", "café"),
            (";; Huffman coding: trees\n", "utf-8", "café"),
            (";; The data's encoding: UTF-16\n", "utf-8", "café"),
            ('#!/usr/bin/env sonde\n"coding: iso-8859-1"\n', "utf-8", "café"),
            ("#!/bin/sh\n# coding: iso-8859-1\n!#\n", "latin-1", "café"),
            (";; decoding: ascii\n", "utf-8", "café"),
            ('"coding: iso-8859-1"\n', "utf-8", "café"),
        ]:
            with self.subTest(header, encoding=encoding):
                self.assertEqual(run(f'{header}(display "{text}")'.encode(encoding)),
                                 (0, text, ""))

    def test_a_byte_that_the_declared_encoding_lacks(self):
        message = "the byte 0x81 in line 2 is not windows-1252, which the file declares"
        self.assertEqual(run(b'; coding: windows-1252\n(display "\x81")'),
                         (1, "", "sonde: cannot read x.scm: " + message))

    def test_lang_sicp(self):
        for line in [b"#lang sicp\n", b"; Exercise 1.1\r\n#lang  sicp\r\n",
                     b"#lang planet neil/sicp\n"]:
            with self.subTest(line):
                self.assertEqual(run(line + b"(display (list (inc 1) true nil))"),
                                 (0, "(2 #t ())", ""))

    def test_nothing_to_run(self):
        for text in [b"", b"\xef\xbb\xbf", b"; only a comment", b"#!/bin/sonde"]:
            with self.subTest(text):
                self.assertEqual(run(text), (0, "", ""))

    def test_faults_name_their_place(self):
        not_utf8 = ("is not UTF-8; save the text as UTF-8, or name its encoding at the top, "
                    "as in ;; coding: iso-8859-1")
        racket = "this file is Racket's, and Sonde runs only #lang sicp, not"
        faults = {
            '1\n"café"'.encode("latin-1"): f"2:5: the byte 0xE9 {not_utf8}",
            '#;é ; é\n#|é|# é'.encode("latin-1"): f"2:7: the byte 0xE9 {not_utf8}",
            b"#lang racket/base\n": f'1:1: {racket} "#lang racket/base"',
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
