// Finding how a program's costs grow, as `,scale`, `sonde scale` and `profile-scale` all do it.
#pragma once

#include "profiler/profiler.h"
#include "profiler/scale/growth.h"

enum {
  MOST_SIZES = 32
};

// Each of the three takes the options from a later one on, as a table of its own.
enum {
  SCALE_OVER, // For `,scale` alone.
  SCALE_HZ,   // From here on, for `profile-scale` too.
  SCALE_LOOP,
  SCALE_REPORT,
  SCALE_ONLY, // From here on, for `sonde scale` too.
  SCALE_WITHIN,
  SCALE_MATCH,
  SCALE_IN,
  SCALE_LIMIT,
  SCALE_PORT,
  SCALE_OPTION_COUNT,
};

extern const Option scale_options[];

// Turns values for the table that starts at `first` into values for the whole.
OptionValues as_scale_options(const OptionValues *options, size_t first);

// Puts the sizes in rising order. It raises, at `place` if that is one, if they are too few or too
// many, or if two are the same.
void sort_sizes(Vm *vm, SizedProfile *sizes, size_t count, Position place);

// A list of sizes, in order, after those checks and one that each is a positive integer.
Value checked_sizes(Vm *vm, Value list, Position place);

// A call that profiles `procedure` at each of the checked `sizes`, and then gives what
// `%scale-report` makes of that.
typedef struct ScaleCall {
  Value driver;
  Value arguments[5];
} ScaleCall;

ScaleCall scale_call(Vm *vm, Value procedure, Value sizes, const OptionValues *options);

// Sets the probes that count, or takes them out. While they are held, a profile that starts or
// stops changes no probe, so native code lasts from one size to the next.
void hold_count_probes(Vm *vm, bool holds);

// The options that such a call hands to `%scale-report`.
OptionValues handed_options(Value handed);

// Fits sorted sizes, and prints the table to `port` unless the options say otherwise.
Scaling report_scaling(Vm *vm, const SizedProfile *sizes, size_t count, const OptionValues *options,
                       Value port, bool from_shell);
