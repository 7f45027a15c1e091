// From a line such as `,trace (f 1) #:depth 2` to an Invocation.
#include "repl/loop/meta_command.h"

#include "hooks/debug/level_scope.h"
#include "repl/session/option.h"
#include "repl/session/session.h"
#include "vm/api/eval.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <ctype.h>

const Command *command_named(Vm *vm, const char *name, Position place) {
  const Command *command = find_command(name);
  if (command)
    return command;
  Nearest nearest = {.wanted = name, .prefix = ","};
  for (const CommandGroup *group = command_groups; group->title; group++) {
    for (const Command *const *known = group->commands; *known; known++)
      nearest_consider(&nearest, (*known)->name);
  }
  raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "unknown command ,%s%s", name,
                 nearest.name ? nearest_hint(vm, &nearest) : "; ,help lists them all");
}

const char *command_usage(Vm *vm, const Command *command) {
  return command->usage ? scratch_printf(vm, ",%s %s", command->name, command->usage)
                        : scratch_printf(vm, ",%s", command->name);
}

// Reading.

static Value read_data(Vm *vm, Input *input) {
  ListBuilder forms = EMPTY_LIST_BUILDER;
  while (!input_at_line_end(vm, input)) {
    Value form = input_read(vm, input);
    if (form != VALUE_EOF)
      list_add(vm, &forms, form);
  }
  return forms.head;
}

// The rest of the line as it stands, unless it is written as a string.
static Value read_text(Vm *vm, Input *input) {
  if (input_at_line_end(vm, input) || input_next(vm, input, "") == '"')
    return read_data(vm, input);
  Position place = cursor_position(&input->cursor);
  const char *text = input_take_until(vm, input, ";");
  size_t length = strlen(text);
  while (length > 0 && isspace((unsigned char)text[length - 1]))
    length--;
  return LIST(vm, make_syntax(vm, string_from_utf8(vm, text, length), place));
}

const Command *read_meta_command(Vm *vm, Input *input, Invocation *invocation) {
  invocation->place = cursor_position(&input->cursor);
  const char *name = input_take_until(vm, input, " \t()[]\"';") + strlen(",");
  if (!find_command(name))
    input_finish_entry(vm, input); // Its further lines must not be taken for expressions.
  const Command *command = command_named(vm, name, invocation->place);
  invocation->forms =
      command->operands == OPERANDS_TEXT ? read_text(vm, input) : read_data(vm, input);
  return command;
}

// Preparing.

static _Noreturn void refuse(Vm *vm, const Command *command, Position place, const char *fault) {
  raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "%s; usage: %s", fault,
                 command_usage(vm, command));
}

// Leaves the form of an option's value where the value will be.
static void note_option(Vm *vm, const Command *command, Invocation *invocation, Value forms) {
  Position place = syntax_position(car(forms));
  const char *name = symbol_name(syntax_content(vm, car(forms)));
  if (!command->options)
    refuse(vm, command, place, "this command has no options");
  size_t index = option_find(vm, command->options, name, place);
  if (option_given(&invocation->options, index))
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "#:%s is given twice", name);
  if (cdr(forms) == VALUE_NULL || is_keyword(syntax_content(vm, car(cdr(forms)))))
    raise_error_at(vm, place, ERROR_GENERAL, VALUE_NULL, "#:%s: expected %s after it", name,
                   option_expectation(&command->options[index]).text);
  invocation->options.at[index] = car(cdr(forms));
  invocation->options.place[index] = syntax_position(car(cdr(forms)));
}

// Returns the form that follows #:for, or #f.
static Value separate_options(Vm *vm, const Command *command, Invocation *invocation) {
  ListBuilder forms = EMPTY_LIST_BUILDER;
  ListBuilder operands = EMPTY_LIST_BUILDER;
  Value duration = VALUE_FALSE;
  Position *places = must_allocate((list_length(invocation->forms) + 1) * sizeof(Position));
  invocation->places = places;
  for (Value rest = invocation->forms; rest != VALUE_NULL; rest = cdr(rest)) {
    Value word = syntax_content(vm, car(rest));
    if (command->watch && is_keyword(word) && strcmp(symbol_name(word), "for") == 0 &&
        cdr(rest) != VALUE_NULL) {
      rest = cdr(rest);
      duration = car(rest);
    } else if (is_keyword(word)) {
      note_option(vm, command, invocation, rest);
      rest = cdr(rest);
    } else {
      list_add(vm, &forms, car(rest));
      list_add(vm, &operands, syntax_to_datum(vm, car(rest)));
      *places++ = syntax_position(car(rest));
    }
  }
  invocation->forms = forms.head;
  invocation->operands = operands.head;
  return duration;
}

static void check_operand_count(Vm *vm, const Command *command, const Invocation *invocation) {
  bool takes_one = command->operands == OPERANDS_PROGRAM || command->operands == OPERANDS_FORM;
  size_t minimum = takes_one ? 1 : command->minimum;
  size_t maximum = takes_one || command->operands == OPERANDS_TEXT ? 1 : command->maximum;
  size_t count = list_length(invocation->forms);
  if (count < minimum)
    refuse(vm, command, invocation->place,
           takes_one ? "expected an expression" : "expected an operand");
  if (count > maximum)
    refuse(vm, command, invocation->places[maximum], "too many operands");
}

void prepare_meta_command(Vm *vm, const Command *command, Invocation *invocation) {
  Value duration = separate_options(vm, command, invocation);
  if (duration == VALUE_FALSE)
    check_operand_count(vm, command, invocation);
  else if (invocation->forms != VALUE_NULL)
    refuse(vm, command, invocation->places[0], "#:for takes the place of an expression");
  else
    invocation->remote.nanoseconds =
        fixnum_value(option_from_form(vm, &remote_flags[REMOTE_FOR], duration));
  for (size_t i = 0; i < MAX_OPTIONS; i++) {
    Value *value = &invocation->options.at[i];
    if (*value != VALUE_UNBOUND)
      *value = option_from_form(vm, &command->options[i], *value);
  }
  if (command->operands == OPERANDS_PROGRAM && invocation->forms != VALUE_NULL)
    invocation->thunk = level_compile(vm, session_of(vm)->level, car(invocation->forms));
  invocation->port = current_output_port(vm);
}
