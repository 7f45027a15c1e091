// `,scale` and `sonde scale`.

#include "profiler/scale/scale.h"
#include "hooks/core/filter.h"
#include "hooks/debug/level_scope.h"
#include "repl/commands/recording.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"
#include "vm/api/values.h"

// The forms of `#:over (n 400 800 1600)`, the first of which is a variable.
static Value over_forms(Vm *vm, const Invocation *invocation) {
  const char *example = scale_options[SCALE_OVER].example;
  if (!option_given(&invocation->options, SCALE_OVER))
    raise_error_at(vm, invocation->place, ERROR_GENERAL, VALUE_NULL,
                   ",scale needs a variable and its sizes, as in #:over %s", example);
  Value form = invocation->options.at[SCALE_OVER];
  Value datum = syntax_to_datum(vm, form);
  if (list_length(datum) < 1 || !is_symbol(car(datum)) || car(datum) == intern_c(vm, "quote"))
    raise_error_at(vm, syntax_position(form), ERROR_GENERAL, LIST(vm, datum),
                   "#:over: expected a variable and its sizes, such as %s, got", example);
  return syntax_content(vm, form);
}

static Value syntax_symbol(Vm *vm, const char *name, Position place) {
  return make_syntax(vm, intern_c(vm, name), place);
}

// Evaluates (list (lambda (n) EXPRESSION) 400 800 1600).
static Value procedure_and_sizes(Vm *vm, const Invocation *invocation) {
  Value over = over_forms(vm, invocation);
  Position place = invocation->places[0];
  Value lambda = LIST(vm, syntax_symbol(vm, "lambda", place),
                      make_syntax(vm, LIST(vm, car(over)), place), car(invocation->forms));
  Value operands = cons(vm, make_syntax(vm, lambda, place), cdr(over));
  Value list = make_syntax(vm, system_value(vm, "list"), place);
  return level_evaluate(vm, session_of(vm)->level,
                        make_syntax(vm, cons(vm, list, operands), place));
}

static Outcome run_scale(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  for (size_t i = SCALE_ONLY; i <= SCALE_WITHIN; i++)
    check_procedure_names(vm, option_value(options, i, VALUE_NULL), options->place[i]);
  Value parts = procedure_and_sizes(vm, invocation);
  ScaleCall call = scale_call(vm, car(parts),
                              checked_sizes(vm, cdr(parts), options->place[SCALE_OVER]), options);
  Outcome outcome = vm_call(vm, call.driver, COUNT_OF(call.arguments), call.arguments);
  return outcome.kind == OUTCOME_RETURNED ? command_done() : outcome;
}

const Command scale_command = {
    .name = "scale",
    .usage = "EXPRESSION #:over (NAME SIZE...) [OPTION...]",
    .summary = "show how each procedure's cost grows with a size",
    .description = "It runs EXPRESSION with NAME as each of three or more sizes, and repeats a\n"
                   "short run. Rows are ranked by their time at ten times the largest size.\n",
    .example = ",scale (compile-all n) #:over (n 400 800 1600)",
    .operands = OPERANDS_FORM,
    .options = scale_options,
    .run = run_scale,
};

// An operand is SIZE=REC.
static SizedProfile load_size(Vm *vm, const char *word) {
  static const Option size_operand = {"size", OPTION_INTEGER, .minimum = 1, .maximum = FIXNUM_MAX};
  const char *sign = strchr(word, '=');
  int64_t size;
  if (!sign ||
      !option_parse(&size_operand, scratch_printf(vm, "%.*s", (int)(sign - word), word), &size))
    raise_error(vm, ERROR_GENERAL, LIST(vm, string_from_c(vm, word)),
                "expected a size and its recording, such as 400=small.sonde, got");
  const Profile *profile = load_recording(vm, sign + 1);
  if (!profile->counted_loops)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "%s has no counts of loops; record it with sonde profile --count-loops", sign + 1);
  return (SizedProfile){(uint64_t)size, profile, run_count(profile)};
}

static Outcome run_scale_recordings(Vm *vm, const Invocation *invocation) {
  ARRAY(SizedProfile) sizes = {0};
  for (const char *const *word = invocation->words; *word; word++) {
    SCRATCH_PUSH(vm, sizes, load_size(vm, *word));
    if ((sizes.items[sizes.count - 1].profile->mode == MODE_WALL) !=
        (sizes.items[0].profile->mode == MODE_WALL))
      raise_error(vm, ERROR_FILE, VALUE_NULL,
                  "cannot compare wall-clock time with CPU time; record all in one --mode");
  }
  sort_sizes(vm, sizes.items, sizes.count, NO_POSITION);
  OptionValues options = as_scale_options(&invocation->options, SCALE_ONLY);
  report_scaling(vm, sizes.items, sizes.count, &options, invocation->port, true);
  return command_done();
}

const Command scale_subcommand = {
    .name = "scale",
    .usage = "SIZE=REC... [OPTION...]",
    .summary = "show how each procedure's cost grows with a size",
    .description = "Record the program at three or more sizes, with sonde profile --count-loops.\n"
                   "Rows are ranked by their time at ten times the largest size.\n",
    .example = "sonde scale 400=small.sonde 800=medium.sonde 1600=large.sonde",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = MOST_SIZES,
    .options = &scale_options[SCALE_ONLY],
    .run = run_scale_recordings,
};
