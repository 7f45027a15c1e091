// SONDE_RECORD=DIR: a recording of a run whose command line asks for none. Whatever goes wrong with
// it is a warning, and the run goes on.
#pragma once

#include "profiler/recording/capture.h"
#include "repl/cli/command_line.h"

typedef struct Ambient {
  char *path; // Null if there is no such recording.
  ProfileCapture
      capture; // It has no recorder if the subcommand is to write to `path`, as it would for -o.
} Ambient;

Ambient ambient_start(Vm *vm, const CommandLine *line);
void ambient_stop(Ambient *ambient);
