// Which dialect a file is in: Guile's, or the plain one, which is R7RS's where the two disagree.
//
// A dialect is a way to read, which belongs to a source, and the meanings of a few built-in names,
// which belong to an environment. The system defines Guile's meaning of NAME as %guile:NAME.
//
// The lexer notices a header that names Guile, and the reader a `define-module`. The other
// declarations are whole top-level forms. A file with none has the dialect of what loads it.
#pragma once

#include "vm/exec/source/source.h"

#define GUILE_PREFIX "%guile:"

struct Environment;

// Gives the top level Guile's meanings, and Guile's syntax to what is then loaded there.
void front_use_guile_dialect(Vm *vm);

Dialect front_dialect(Vm *vm); // Of the top level.

// As read_syntax(), for a source whose forms are to be evaluated in the environment.
Value read_toplevel_form(Vm *vm, struct Environment *environment, Cursor *cursor);

// A program that imports one of Guile's modules sees Guile's core too, and one that imports R6RS's
// base gets its `let-syntax`. `name` is syntax.
void notice_import(Vm *vm, struct Environment *importer, Value name,
                   const struct Environment *library);

// Has `null?` and `boolean?` accept #nil. Until that is read, they need not spend time on it.
void admit_nil(Vm *vm);
