"""Prints a random program whole, so that a difference can be looked into."""

import argparse

from tests.jit.generator.programs import Generator, prelude

parser = argparse.ArgumentParser(prog="python3 -m tests.jit.generator", description=__doc__)
parser.add_argument("seed", type=int)
parser.add_argument("--portable", choices=["sonde", "guile"],
                    help="the program of with_guile.py, as this Scheme runs it")
arguments = parser.parse_args()
print(prelude("guile.scm") if arguments.portable == "guile" else prelude())
print(Generator(arguments.seed, portable=bool(arguments.portable)).program(), end="")
