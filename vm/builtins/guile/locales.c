// Locales as objects, for setlocale and (ice-9 i18n); see guile/locales.scm. The locale of the
// process itself is never set, so reading and printing do not depend on any of this.
#include "vm/builtins/guile/locales.h"

#include "vm/base/unicode.h"
#include "vm/builtins/text/text_arguments.h"
#include "vm/io/port.h"
#include "vm/number/number.h"

#include <errno.h>
#include <langinfo.h>
#include <unicase.h>
#include <wchar.h>

enum {
  LARGEST_RADIX = 36
};

static void finalize_locale(UNUSED Vm *vm, void *locale) {
  if (locale)
    freelocale(locale);
}

static const ResourceClass locale_class = {.name = "locale", .finalize = finalize_locale};

static bool is_locale(Value value) {
  return is_resource_of(value, &locale_class);
}

locale_t locale_argument(Vm *vm, const Value *argv, size_t index) {
  return as_resource(checked_argument(vm, argv, index, is_locale, "a locale"))->data;
}

BUILTIN(is_locale, "%i18n:locale?", 1, 1, "object", "Whether it is a locale.") {
  return make_boolean(is_locale(argv[0]));
}

BUILTIN(make_locale, "%i18n:make-locale", 2, 3, "mask name [base]",
        "A locale that is like the base, or like C, but in the categories of the mask.") {
  int mask = (int)range_argument(vm, argv, 0, 0, INT32_MAX) & LC_ALL_MASK;
  const char *name = c_string_argument(vm, argv, 1);
  Value value = make_resource(vm, &locale_class, NULL);
  locale_t base = argc > 2 ? locale_argument(vm, argv, 2) : NULL;
  base = base && mask != LC_ALL_MASK ? duplocale(base) : NULL; // glibc leaks one that it ignores.
  as_resource(value)->data = newlocale(mask, name, base); // It takes over the base if it succeeds.
  if (as_resource(value)->data)
    return value;
  int error = errno;
  finalize_locale(vm, base);
  raise_file_error(vm, "load the locale", name, error);
}

BUILTIN(locale_name, "%locale-name", 2, 2, "locale category", "The name of that part of it.") {
  locale_t locale = locale_argument(vm, argv, 0);
  int category = (int)range_argument(vm, argv, 1, 0, LC_IDENTIFICATION);
  category = category == LC_ALL ? LC_CTYPE : category;
  return string_from_c(vm, nl_langinfo_l(NL_LOCALE_NAME(category), locale));
}

#define ITEM(name) \
  { #name, name, 1 }

// A name such as DAY_1 also stands for the items that follow it.
static const struct {
  const char *name;
  nl_item item;
  int count;
} items[] = {
    {"ABDAY_1", ABDAY_1, 7},
    {"DAY_1", DAY_1, 7},
    {"ABMON_1", ABMON_1, 12},
    {"MON_1", MON_1, 12},
    ITEM(CODESET),
    ITEM(AM_STR),
    ITEM(PM_STR),
    ITEM(D_T_FMT),
    ITEM(D_FMT),
    ITEM(T_FMT),
    ITEM(T_FMT_AMPM),
    ITEM(ERA),
    ITEM(ERA_YEAR),
    ITEM(ERA_D_T_FMT),
    ITEM(ERA_D_FMT),
    ITEM(ERA_T_FMT),
    ITEM(CRNCYSTR),
    ITEM(INT_CURR_SYMBOL),
    ITEM(FRAC_DIGITS),
    ITEM(INT_FRAC_DIGITS),
    ITEM(POSITIVE_SIGN),
    ITEM(NEGATIVE_SIGN),
    ITEM(MON_DECIMAL_POINT),
    ITEM(MON_THOUSANDS_SEP),
    ITEM(MON_GROUPING),
    ITEM(P_CS_PRECEDES),
    ITEM(N_CS_PRECEDES),
    ITEM(INT_P_CS_PRECEDES),
    ITEM(INT_N_CS_PRECEDES),
    ITEM(P_SEP_BY_SPACE),
    ITEM(N_SEP_BY_SPACE),
    ITEM(INT_P_SEP_BY_SPACE),
    ITEM(INT_N_SEP_BY_SPACE),
    ITEM(P_SIGN_POSN),
    ITEM(N_SIGN_POSN),
    ITEM(INT_P_SIGN_POSN),
    ITEM(INT_N_SIGN_POSN),
    ITEM(GROUPING),
    ITEM(RADIXCHAR),
    ITEM(THOUSEP),
    ITEM(YESEXPR),
    ITEM(NOEXPR),
};

BUILTIN(locale_item, "%locale-item", 3, 3, "locale name offset",
        "The bytes that nl_langinfo gives for the item of that name, or for a later one.") {
  locale_t locale = locale_argument(vm, argv, 0);
  const char *name = symbol_name(symbol_argument(vm, argv, 1));
  for (size_t i = 0; i < COUNT_OF(items); i++) {
    if (strcmp(items[i].name, name) != 0)
      continue;
    int offset = (int)range_argument(vm, argv, 2, 0, items[i].count - 1);
    const char *text = nl_langinfo_l(items[i].item + offset, locale);
    return bytevector_from_bytes(vm, (const uint8_t *)text, strlen(text));
  }
  raise_wrong_type(vm, 1, argv[1], "the name of an item");
}

// A string as the C library's wide characters, with a null after them, in scratch memory.
static const wchar_t *wide_argument(Vm *vm, const Value *argv, size_t index) {
  const String *string = string_argument(vm, argv, index);
  size_t length = object_length(argv[index]);
  wchar_t *text = heap_scratch(vm, (length + 1) * sizeof *text);
  memcpy(text, string->chars, length * sizeof *text);
  text[length] = L'\0';
  return text;
}

BUILTIN(collate, "%collate", 3, 3, "string string locale",
        "Below, at or above 0, by their order.") {
  return make_fixnum(wcscoll_l(wide_argument(vm, argv, 0), wide_argument(vm, argv, 1),
                               locale_argument(vm, argv, 2)));
}

BUILTIN(change_case, "%change-case", 3, 3, "string case language",
        "The string in upper, lower or title case, by the rules of a language such as \"tr\".") {
  static const char *const cases[] = {"upper", "lower", "title", NULL};
  static __typeof__(u32_toupper) *const changes[] = {u32_toupper, u32_tolower, u32_totitle};
  const String *string = string_argument(vm, argv, 0);
  size_t choice = choice_argument(vm, argv, 1, cases, "upper, lower or title");
  const char *language = c_string_argument(vm, argv, 2);
  size_t length = (object_length(argv[0]) + 1) * LONGEST_CASE_MAPPING;
  uint32_t *chars = heap_scratch(vm, length * sizeof *chars);
  const uint32_t *changed =
      changes[choice](string->chars, object_length(argv[0]), language, NULL, chars, &length);
  ASSERT(changed == chars);
  String *result = allocate_object(vm, TYPE_STRING, length);
  memcpy(result->chars, changed, length * sizeof *chars);
  return tag_object(result);
}

BUILTIN(
    parse_in_locale, "%parse-in-locale", 3, 3, "string radix locale",
    "A pair of the number that the string starts with, and its length. No radix means a real.") {
  const wchar_t *text = wide_argument(vm, argv, 0);
  locale_t locale = locale_argument(vm, argv, 2);
  wchar_t *end = (wchar_t *)text;
  Value number;
  if (argv[1] == VALUE_FALSE)
    number = make_flonum(vm, wcstod_l(text, &end, locale));
  else
    number = make_integer(
        vm, wcstoll_l(text, &end, (int)range_argument(vm, argv, 1, 0, LARGEST_RADIX), locale));
  return cons(vm, end == text ? VALUE_FALSE : number, make_fixnum(end - text));
}
