// What Guile tells of Unicode beyond R7RS: categories, names and normal forms.
#include "vm/builtins/text/text_arguments.h"

#include <unicase.h>
#include <unictype.h>
#include <uniname.h>
#include <uninorm.h>

enum {
  // The most characters that any normal form makes of one, by Unicode's annex 15.
  LONGEST_DECOMPOSITION = 18
};

BUILTIN(category, "char-general-category", 1, 1, "char", "Unicode's category, such as Lu.") {
  return intern_c(vm, uc_general_category_name(uc_general_category(char_argument(vm, argv, 0))));
}

BUILTIN(titlecase, "char-titlecase", 1, 1, "char", "The character in title case.") {
  return make_char(uc_totitle(char_argument(vm, argv, 0)));
}

BUILTIN(formal_name, "%unicode:char->formal-name", 1, 1, "char", "Unicode's name for it, or #f.") {
  char name[UNINAME_MAX];
  return unicode_character_name(char_argument(vm, argv, 0), name) ? string_from_c(vm, name)
                                                                  : VALUE_FALSE;
}

BUILTIN(named, "%unicode:formal-name->char", 1, 1, "name", "The character so named, or #f.") {
  ucs4_t code_point = unicode_name_character(c_string_argument(vm, argv, 0));
  return code_point == UNINAME_INVALID ? VALUE_FALSE : make_char(code_point);
}

static Value normalized(Vm *vm, const String *string, uninorm_t form) {
  size_t length = header_length(string->header) * LONGEST_DECOMPOSITION + 1;
  uint32_t *chars = SCRATCH(vm, uint32_t, length);
  if (!u32_normalize(form, string->chars, header_length(string->header), chars, &length))
    raise_value(vm, make_limit_error(vm, ERROR_HEAP_LIMIT));
  String *result = allocate_object(vm, TYPE_STRING, length);
  memcpy(result->chars, chars, length * sizeof *chars);
  return tag_object(result);
}

#define NORMAL_FORM(name, FORM)                                          \
  BUILTIN(name, "string-normalize-" #name, 1, 1, "string",               \
          "A new string, in Unicode's normal form " #FORM ".") {         \
    return normalized(vm, string_argument(vm, argv, 0), UNINORM_##FORM); \
  }

NORMAL_FORM(nfc, NFC)
NORMAL_FORM(nfd, NFD)
NORMAL_FORM(nfkc, NFKC)
NORMAL_FORM(nfkd, NFKD)
