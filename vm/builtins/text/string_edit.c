// The procedures of SRFI 13 that cut, pad, join and rearrange. Those that take a predicate are in
// vm/scheme/strings.scm. No result shares its characters with an argument.
#include "vm/builtins/text/substring.h"
#include "vm/builtins/text/text_arguments.h"

#include <unicase.h>
#include <unictype.h>

BUILTIN(is_empty, "string-null?", 1, 1, "string", "Whether the string is empty.") {
  return make_boolean(header_length(string_argument(vm, argv, 0)->header) == 0);
}

// Cutting and padding.

typedef enum Side {
  SIDE_LEFT,
  SIDE_RIGHT
} Side;

static Substring end_of(Substring text, Side side, size_t count) {
  return part_of(text, side == SIDE_LEFT ? 0 : text.count - count, count);
}

// The characters at one side: as many as argv[1] says, or all but so many.
static Value cut(Vm *vm, const Value *argv, Side side, bool all_but) {
  Substring text = whole_string(string_argument(vm, argv, 0));
  size_t count = (size_t)range_argument(vm, argv, 1, 0, (int64_t)text.count);
  return tag_object(copy_text(vm, end_of(text, side, all_but ? text.count - count : count)));
}

BUILTIN(take, "string-take", 2, 2, "string count", "The first characters.") {
  return cut(vm, argv, SIDE_LEFT, false);
}

BUILTIN(take_right, "string-take-right", 2, 2, "string count", "The last characters.") {
  return cut(vm, argv, SIDE_RIGHT, false);
}

BUILTIN(drop, "string-drop", 2, 2, "string count", "All but the first characters.") {
  return cut(vm, argv, SIDE_RIGHT, true);
}

BUILTIN(drop_right, "string-drop-right", 2, 2, "string count", "All but the last characters.") {
  return cut(vm, argv, SIDE_LEFT, true);
}

static Value align(Vm *vm, size_t argc, const Value *argv, Side side) {
  Substring text = text_arguments(vm, argc, argv, 0, 3);
  size_t length = count_argument(vm, argv, 1);
  uint32_t fill = argc > 2 ? char_argument(vm, argv, 2) : ' ';
  String *result = allocate_object(vm, TYPE_STRING, length);
  for (size_t i = 0; i < length; i++)
    result->chars[i] = fill;
  size_t kept = text.count < length ? text.count : length;
  put_text(end_of(whole_string(result), side, kept).chars, end_of(text, side, kept));
  return tag_object(result);
}

BUILTIN(pad, "string-pad", 2, 5, "string length [char [start [end]]]",
        "The string, padded or cut on the left to that length.") {
  return align(vm, argc, argv, SIDE_RIGHT);
}

BUILTIN(pad_right, "string-pad-right", 2, 5, "string length [char [start [end]]]",
        "The string, padded or cut on the right to that length.") {
  return align(vm, argc, argv, SIDE_LEFT);
}

BUILTIN(replace, "string-replace", 2, 6, "string1 string2 [start1 [end1 [start2 [end2]]]]",
        "The first string, with the second in place of its characters from start1 up to end1.") {
  Substring removed = text_arguments(vm, argc, argv, 0, 2);
  Substring inserted = text_arguments(vm, argc, argv, 1, 4);
  Substring text = whole_string(as_string(argv[0]));
  String *result = allocate_object(vm, TYPE_STRING, text.count - removed.count + inserted.count);
  uint32_t *next = put_text(result->chars, end_of(text, SIDE_LEFT, removed.start));
  next = put_text(next, inserted);
  put_text(next, end_of(text, SIDE_RIGHT, text.count - removed.start - removed.count));
  return tag_object(result);
}

// Joining.

// The number of characters in the list of strings argv[0].
static size_t total_length(Vm *vm, const Value *argv) {
  list_argument(vm, argv, 0);
  size_t total = 0;
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest)) {
    if (!is_string(car(rest)))
      raise_wrong_type(vm, 0, argv[0], "a list of strings");
    total += object_length(car(rest));
  }
  return total;
}

typedef enum Grammar {
  GRAMMAR_INFIX,
  GRAMMAR_STRICT_INFIX,
  GRAMMAR_PREFIX,
  GRAMMAR_SUFFIX
} Grammar;

static Grammar grammar_argument(Vm *vm, const Value *argv, size_t index) {
  static const char *const names[] = {[GRAMMAR_INFIX] = "infix",
                                      [GRAMMAR_STRICT_INFIX] = "strict-infix",
                                      [GRAMMAR_PREFIX] = "prefix",
                                      [GRAMMAR_SUFFIX] = "suffix",
                                      NULL};
  return choice_argument(vm, argv, index, names, "infix, strict-infix, prefix or suffix");
}

static Value join(Vm *vm, const Value *argv, Substring delimiter, Grammar grammar) {
  size_t length = total_length(vm, argv);
  size_t delimiters = (size_t)list_length(argv[0]);
  if (delimiters == 0 && grammar == GRAMMAR_STRICT_INFIX)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "strict-infix cannot join an empty list");
  if (delimiters > 0 && grammar != GRAMMAR_PREFIX && grammar != GRAMMAR_SUFFIX)
    delimiters--;
  String *result = allocate_object(vm, TYPE_STRING, length + delimiters * delimiter.count);
  uint32_t *next = result->chars;
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest)) {
    if (grammar == GRAMMAR_PREFIX || rest != argv[0])
      next = put_text(next, delimiter);
    next = put_text(next, whole_string(as_string(car(rest))));
  }
  if (grammar == GRAMMAR_SUFFIX && delimiters > 0)
    put_text(next, delimiter);
  return tag_object(result);
}

BUILTIN(join, "string-join", 1, 3, "strings [delimiter [grammar]]",
        "Joins a list of strings, with the delimiter or a space between them.") {
  uint32_t space = ' ';
  Substring delimiter =
      argc > 1 ? whole_string(string_argument(vm, argv, 1)) : (Substring){&space, 1, 0};
  return join(vm, argv, delimiter, argc > 2 ? grammar_argument(vm, argv, 2) : GRAMMAR_INFIX);
}

BUILTIN(concatenate, "string-concatenate", 1, 1, "strings", "Joins a list of strings.") {
  uint32_t unused = 0;
  return join(vm, argv, (Substring){&unused, 0, 0}, GRAMMAR_INFIX);
}

BUILTIN(concatenate_reverse, "string-concatenate-reverse", 1, 3, "strings [final [end]]",
        "Joins a list of strings from last to first, and then `final` up to `end`.") {
  size_t length = total_length(vm, argv);
  size_t end = argc > 1 ? header_length(string_argument(vm, argv, 1)->header) : 0;
  if (argc > 2)
    end = (size_t)range_argument(vm, argv, 2, 0, (int64_t)end);
  String *result = allocate_object(vm, TYPE_STRING, length + end);
  if (end > 0)
    put_text(result->chars + length, part_of(whole_string(as_string(argv[1])), 0, end));
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest)) {
    length -= object_length(car(rest));
    put_text(result->chars + length, whole_string(as_string(car(rest))));
  }
  return tag_object(result);
}

BUILTIN(reverse_list, "reverse-list->string", 1, 1, "chars",
        "A string of the list's characters, last first.") {
  size_t length = list_argument(vm, argv, 0);
  String *result = allocate_object(vm, TYPE_STRING, length);
  for (Value rest = argv[0]; is_pair(rest); rest = cdr(rest)) {
    if (!is_char(car(rest)))
      raise_wrong_type(vm, 0, argv[0], "a list of characters");
    result->chars[--length] = char_value(car(rest));
  }
  return tag_object(result);
}

// Changes that keep the length, and so can be made in place.

static void reverse(Substring text) {
  for (size_t low = 0, high = text.count; low + 1 < high; low++, high--) {
    uint32_t first = text.chars[low];
    text.chars[low] = text.chars[high - 1];
    text.chars[high - 1] = first;
  }
}

static void titlecase(Substring text) {
  bool in_word = false;
  for (size_t i = 0; i < text.count; i++) {
    uint32_t next = text.chars[i];
    text.chars[i] = in_word ? uc_tolower(next) : uc_totitle(next);
    in_word = uc_is_property_cased(next);
  }
}

static void upcase(Substring text) {
  for (size_t i = 0; i < text.count; i++)
    text.chars[i] = uc_toupper(text.chars[i]);
}

static void downcase(Substring text) {
  for (size_t i = 0; i < text.count; i++)
    text.chars[i] = uc_tolower(text.chars[i]);
}

#define IN_PLACE(change, documentation)                                                            \
  BUILTIN(change##_in_place, "string-" #change "!", 1, 3, "string [start [end]]", documentation) { \
    change(text_arguments(vm, argc, argv, 0, 1));                                                  \
    return VALUE_UNSPECIFIED;                                                                      \
  }

#define IN_COPY(change, documentation)                                              \
  BUILTIN(change, "string-" #change, 1, 3, "string [start [end]]", documentation) { \
    String *result = copy_text(vm, text_arguments(vm, argc, argv, 0, 1));           \
    change(whole_string(result));                                                   \
    return tag_object(result);                                                      \
  }

IN_COPY(reverse, "A new string of the characters, last first.")
IN_COPY(titlecase, "A new string in which each word has one capital, at its start.")
IN_PLACE(reverse, "Reverses the characters.")
IN_PLACE(titlecase, "Gives each word one capital, at its start.")
IN_PLACE(upcase, "Puts each character in upper case.")
IN_PLACE(downcase, "Puts each character in lower case.")

// Replicating.

// For the arguments `string from [to [start [end]]]`, which begin at argv[index].
static String *replicate(Vm *vm, size_t argc, const Value *argv, size_t index) {
  Substring text = text_arguments(vm, argc, argv, index, index + 3);
  int64_t period = (int64_t)text.count;
  int64_t from = range_argument(vm, argv, index + 1, FIXNUM_MIN, FIXNUM_MAX);
  int64_t to =
      argc > index + 2 ? range_argument(vm, argv, index + 2, from, FIXNUM_MAX) : from + period;
  if (period == 0 && to > from)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "cannot replicate an empty string");
  String *result = allocate_object(vm, TYPE_STRING, (size_t)(to - from));
  for (int64_t i = from; period > 0 && i < to; i++)
    result->chars[i - from] = text.chars[(i % period + period) % period];
  return result;
}

BUILTIN(xsubstring, "xsubstring", 2, 5, "string from [to [start [end]]]",
        "A part of the string as if it were repeated without end in both directions.") {
  return tag_object(replicate(vm, argc, argv, 0));
}

BUILTIN(xcopy, "string-xcopy!", 4, 7, "target at string from [to [start [end]]]",
        "Copies what xsubstring gives into the target.") {
  Substring target = whole_string(string_argument(vm, argv, 0));
  size_t at = (size_t)range_argument(vm, argv, 1, 0, (int64_t)target.count);
  Substring text = whole_string(replicate(vm, argc, argv, 2));
  if (text.count > target.count - at)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL,
                "cannot copy %zu elements to index %zu of a string of length %zu", text.count, at,
                target.count);
  put_text(target.chars + at, text);
  return VALUE_UNSPECIFIED;
}
