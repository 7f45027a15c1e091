// POSIX regular expressions, on the C library's regcomp() and regexec().
//
// Both run in the locale C.UTF-8, whatever the process's is, so classes and case folding cover all
// of Unicode. The flags and make-regexp are in guile/regexp.scm.
#include "vm/base/unicode.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <regex.h>

enum {
  MESSAGE_BYTES = 128,
  LARGE_BOUND = 100,
  COMPILED_BYTES = 1 << 14, // A guess at what the C library holds for one expression.
};

// regcomp() takes time and memory that grow with the square of a bound, as in x{1,1000}. So large
// bounds are left out at first, which changes nothing for a match that is too short to reach them.
typedef struct Regexp {
  regex_t *quick;     // With no large bounds.
  size_t least_bound; // Of those that `quick` lacks, or SIZE_MAX.
  regex_t *exact;     // Null until a match is longer than that.
  int flags;
  locale_t locale;
} Regexp;

static void free_compiled(regex_t *compiled) {
  if (compiled)
    regfree(compiled);
  free(compiled);
}

static void finalize_regexp(UNUSED Vm *vm, void *data) {
  Regexp *regexp = data;
  free_compiled(regexp->quick);
  free_compiled(regexp->exact);
  if (regexp->locale)
    freelocale(regexp->locale);
  free(regexp);
}

static const ResourceClass regexp_class = {.name = "regexp", .finalize = finalize_regexp};

static bool is_regexp(Value value) {
  return is_resource_of(value, &regexp_class);
}

BUILTIN(is_regexp, "regexp?", 1, 1, "object", "Whether it is a compiled regular expression.") {
  return make_boolean(is_regexp(argv[0]));
}

// C.UTF-8 has no collation table, so regcomp() refuses a range with an end beyond ASCII. Such a
// range is given to it as a list of its members.

static void put_char(Sink *sink, uint32_t code_point) {
  uint8_t bytes[UTF8_MAX_BYTES];
  sink_write(sink, bytes, encode_utf8(bytes, code_point));
}

static void put_wide_range(Sink *sink, uint32_t first, uint32_t last) {
  if (first < ASCII_LIMIT) {
    put_char(sink, first);
    put_char(sink, '-');
    put_char(sink, ASCII_LIMIT - 1);
    first = ASCII_LIMIT;
  }
  for (uint32_t member = first; member <= last; member++)
    if (member < FIRST_SURROGATE || member > LAST_SURROGATE)
      put_char(sink, member);
}

// The length of the [:class:], [.symbol.] or [=class=] that `next` starts with, or else 1.
static size_t member_length(const uint32_t *next, const uint32_t *end) {
  if (end - next < 2 || next[0] != '[' || (next[1] != ':' && next[1] != '.' && next[1] != '='))
    return 1;
  for (const uint32_t *close = next + 2; close + 1 < end; close++)
    if (close[0] == next[1] && close[1] == ']')
      return (size_t)(close + 2 - next);
  return 1;
}

// Copies what follows a `[` as far as the `]` that closes it, and says where that is.
static const uint32_t *put_members(Sink *sink, const uint32_t *next, const uint32_t *end) {
  if (next < end && *next == '^')
    put_char(sink, *next++);
  for (const uint32_t *first = next; next < end && (*next != ']' || next == first);) {
    if (end - next > 2 && next[1] == '-' && next[2] >= ASCII_LIMIT && next[0] <= next[2]) {
      put_wide_range(sink, next[0], next[2]);
      next += 3;
      continue;
    }
    for (size_t count = member_length(next, end); count > 0; count--)
      put_char(sink, *next++);
  }
  return next;
}

// Takes decimal digits. Their value stops growing once regcomp() would refuse it.
static size_t take_count(const uint32_t **next, const uint32_t *end) {
  size_t count = 0;
  for (; *next < end && **next >= '0' && **next <= '9'; ++*next)
    count = count > RE_DUP_MAX ? count : count * 10 + (**next - '0');
  return count;
}

// If what follows a `{` is a valid m,n} with a large n, writes m, and says where the `}` is.
static const uint32_t *open_bound(Sink *sink, const uint32_t *start, const uint32_t *end,
                                  size_t *least_bound) {
  const uint32_t *next = start;
  size_t least = take_count(&next, end);
  if (next == end || *next++ != ',')
    return start;
  size_t most = take_count(&next, end);
  if (next == end || *next != '}' || most < LARGE_BOUND || most < least || most > RE_DUP_MAX)
    return start;
  sink_printf(sink, "%zu,", least);
  *least_bound = most < *least_bound ? most : *least_bound;
  return next;
}

// The text for regcomp(). Large bounds are left out, unless `least_bound` is null.
static const char *pattern_text(Vm *vm, Value pattern, size_t *least_bound) {
  Sink sink = scratch_sink(vm);
  const uint32_t *next = as_string(pattern)->chars;
  for (const uint32_t *end = next + object_length(pattern); next < end;) {
    uint32_t code_point = *next++;
    put_char(&sink, code_point);
    if (code_point == '\\' && next < end)
      put_char(&sink, *next++);
    else if (code_point == '[')
      next = put_members(&sink, next, end);
    else if (code_point == '{' && least_bound)
      next = open_bound(&sink, next, end, least_bound);
  }
  return sink_text(&sink);
}

static _Noreturn void raise_bad_pattern(Vm *vm, const char *reason, Value pattern) {
  Value message = string_from_c(vm, scratch_printf(vm, "%s in", reason));
  Value error = make_error(vm, ERROR_GENERAL, message, LIST(vm, pattern));
  as_error(error)->thrown =
      LIST(vm, intern_c(vm, "regular-expression-syntax"), string_from_c(vm, "make-regexp"),
           string_from_c(vm, reason), VALUE_FALSE, LIST(vm, pattern));
  raise_value(vm, error);
}

static regex_t *compile(Vm *vm, const Regexp *regexp, Value pattern, size_t *least_bound) {
  const char *text = pattern_text(vm, pattern, least_bound);
  regex_t *compiled = must_allocate(sizeof *compiled);
  locale_t outer = uselocale(regexp->locale);
  int status = regcomp(compiled, text, regexp->flags);
  uselocale(outer);
  if (status != 0) {
    char reason[MESSAGE_BYTES];
    regerror(status, compiled, reason, sizeof reason);
    free(compiled);
    raise_bad_pattern(vm, reason, pattern);
  }
  heap_note_external(vm, COMPILED_BYTES);
  return compiled;
}

BUILTIN(make_regexp, "%regexp:make-regexp", 2, 2, "pattern flags",
        "Compiles it, as regcomp does. It keeps the pattern, which must not change.") {
  c_string_argument(vm, argv, 0);
  int flags = (int)range_argument(vm, argv, 1, 0, REG_EXTENDED | REG_ICASE | REG_NEWLINE);
  Value value = make_resource(vm, &regexp_class, NULL);
  Regexp *regexp = as_resource(value)->data = must_allocate(sizeof *regexp);
  as_resource(value)->held = argv[0];
  *regexp = (Regexp){
      .least_bound = SIZE_MAX, .flags = flags, .locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};
  if (!regexp->locale)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "cannot load the locale C.UTF-8: %s",
                strerror(errno));
  regexp->quick = compile(vm, regexp, argv[0], flags & REG_EXTENDED ? &regexp->least_bound : NULL);
  return value;
}

// The offsets of the first match and of its groups, in scratch memory; or null.
static const regmatch_t *search(Vm *vm, const Regexp *regexp, const regex_t *compiled,
                                const char *text, size_t size, int flags) {
  size_t count = compiled->re_nsub + 1;
  regmatch_t *groups = heap_scratch(vm, count * sizeof *groups);
  groups[0] = (regmatch_t){.rm_so = 0, .rm_eo = (regoff_t)size};
  locale_t outer = uselocale(regexp->locale);
  int status = regexec(compiled, text, count, groups, flags | REG_STARTEND);
  uselocale(outer);
  return status == 0 ? groups : NULL;
}

// The index in a string of the character at `offset` in `text`, which is that string from `start`.
static Value index_at(const char *text, regoff_t offset, size_t start) {
  return make_fixnum(offset < 0 ? -1
                                : (int64_t)(start + u8_mbsnlen((const uint8_t *)text, offset)));
}

BUILTIN(regexp_exec, "regexp-exec", 2, 4, "regexp string [start [flags]]",
        "The first match, as a vector of the string and each group's (start . end); or #f.") {
  Regexp *regexp = as_resource(checked_argument(vm, argv, 0, is_regexp, "a regexp"))->data;
  const String *string = string_argument(vm, argv, 1);
  size_t length = object_length(argv[1]);
  size_t start = argc > 2 ? (size_t)range_argument(vm, argv, 2, 0, (int64_t)length) : 0;
  int flags = argc > 3 ? (int)range_argument(vm, argv, 3, 0, REG_NOTBOL | REG_NOTEOL) : 0;
  if (length - start >= INT_MAX / UTF8_MAX_BYTES)
    raise_error(vm, ERROR_OUT_OF_RANGE, VALUE_NULL, "the string is too long to search");

  char *text = heap_scratch(vm, (length - start) * UTF8_MAX_BYTES + 1);
  size_t size = 0;
  for (size_t i = start; i < length; i++)
    size += encode_utf8((uint8_t *)text + size, string->chars[i]);
  text[size] = '\0';

  const regmatch_t *groups = search(vm, regexp, regexp->quick, text, size, flags);
  if (groups && (size_t)(groups->rm_eo - groups->rm_so) > regexp->least_bound) {
    if (!regexp->exact)
      regexp->exact = compile(vm, regexp, as_resource(argv[0])->held, NULL);
    groups = search(vm, regexp, regexp->exact, text, size, flags);
  }
  if (!groups)
    return VALUE_FALSE;

  size_t count = regexp->quick->re_nsub + 1;
  Value match = make_vector(vm, count + 1, argv[1]);
  for (size_t i = 0; i < count; i++)
    as_vector(match)->items[i + 1] =
        cons(vm, index_at(text, groups[i].rm_so, start), index_at(text, groups[i].rm_eo, start));
  return match;
}
