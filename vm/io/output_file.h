// Writing the files that Sonde's tools make, so that a failure costs the user nothing.
#pragma once

#include "vm/io/port.h"

// What a recording's name usually ends with, and what its contents start with.
#define RECORDING_SUFFIX ".sonde"
#define RECORDING_MAGIC "\x89SONDE\r\n"

// It decides who may read an output, and what that may replace.
typedef enum OutputKind {
  FILE_SHARED,    // Readable as the umask allows.
  FILE_PRIVATE,   // For its owner alone: it holds a recording's source text or values.
  FILE_RECORDING, // Private too. It replaces only a recording, and no other kind replaces one.
} OutputKind;

// $TMPDIR, or else the system's.
const char *temporary_directory(void);

// Call it before reading a file: from now on no output may replace that, by any of its names. If
// create_output_file() has done so already, this puts the old contents back and raises a file
// error.
void note_input_file(Vm *vm, const char *path);

// The same for a file that the program reads as data, but only if it has been named as an output.
void note_data_file(Vm *vm, const char *path);

// What the file at `path` is, such as "a script", if an output of this kind must not replace it;
// else null.
const char *why_file_is_kept(Vm *vm, const char *path, OutputKind kind);

// Raises a file error if `path` is an input, a folder or such a file, or if it cannot be made.
// Writing checks the same; this is for saying so before a long run.
void check_output_file(Vm *vm, const char *path, OutputKind kind);

// Gives `write` a port, for text or bytes, and puts what it wrote at `path` in one step. If `write`
// raises or the disk is full, the error goes on and what was at `path` stays. A terminal, a pipe or
// /dev/stdout is written as it is, and a symbolic link is followed. It never collects.
typedef void FileWriter(Vm *vm, Port *port, void *context);
void write_output_file(Vm *vm, const char *path, OutputKind kind, FileWriter *write, void *context);

// For a file that others read as it grows: checks `path` likewise, puts a new, empty file there at
// once, and returns a descriptor for the caller to close.
int create_output_file(Vm *vm, const char *path, OutputKind kind);

// For a run that was refused: puts back each file that create_output_file() has replaced with one
// that is still empty.
void restore_unused_outputs(Vm *vm);

// Whether output to `path` makes a regular file, and does not go to a pipe, a device or a standard
// stream. It raises as check_output_file() does.
bool is_own_file(Vm *vm, const char *path, OutputKind kind);

// For the child of a fork, whose parent writes to `path`: makes a new file beside that, named as in
// run-PID-XXXXXX.sonde, and gives the name in scratch memory. Returns a descriptor, or -1 with
// errno set. It never raises.
int create_child_file(Vm *vm, const char *path, OutputKind kind, const char **made);
