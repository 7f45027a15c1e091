// Translating a program's messages, with the C library's catalogues.
#include "vm/builtins/text/text_arguments.h"

#include <libintl.h>
#include <locale.h>

static const char *optional_text(Vm *vm, size_t argc, const Value *argv, size_t index) {
  return index < argc ? c_string_argument(vm, argv, index) : NULL;
}

static int category_argument(Vm *vm, size_t argc, const Value *argv, size_t index) {
  return index < argc ? (int)range_argument(vm, argv, index, 0, LC_IDENTIFICATION) : LC_MESSAGES;
}

static Value text_or_false(Vm *vm, const char *text) {
  return text ? string_from_c(vm, text) : VALUE_FALSE;
}

BUILTIN(gettext, "gettext", 1, 3, "message [domain [category]]",
        "The message's translation, or else the message.") {
  const char *message = c_string_argument(vm, argv, 0);
  const char *text =
      dcgettext(optional_text(vm, argc, argv, 1), message, category_argument(vm, argc, argv, 2));
  return text == message ? argv[0] : string_from_c(vm, text);
}

BUILTIN(ngettext, "ngettext", 3, 5, "singular plural count [domain [category]]",
        "As `gettext`, for the form that suits a count.") {
  const char *singular = c_string_argument(vm, argv, 0);
  const char *plural = c_string_argument(vm, argv, 1);
  unsigned long count = (unsigned long)range_argument(vm, argv, 2, 0, FIXNUM_MAX);
  return string_from_c(vm, dcngettext(optional_text(vm, argc, argv, 3), singular, plural, count,
                                      category_argument(vm, argc, argv, 4)));
}

BUILTIN(textdomain, "textdomain", 0, 1, "[domain]", "Gives the default domain, or sets it.") {
  return text_or_false(vm, textdomain(optional_text(vm, argc, argv, 0)));
}

BUILTIN(bind_directory, "bindtextdomain", 1, 2, "domain [directory]",
        "Gives the directory of a domain's catalogues, or sets it.") {
  const char *domain = c_string_argument(vm, argv, 0);
  return text_or_false(vm, bindtextdomain(domain, optional_text(vm, argc, argv, 1)));
}

BUILTIN(bind_codeset, "bind-textdomain-codeset", 1, 2, "domain [encoding]",
        "Gives the encoding of a domain's translations, or sets it.") {
  const char *domain = c_string_argument(vm, argv, 0);
  return text_or_false(vm, bind_textdomain_codeset(domain, optional_text(vm, argc, argv, 1)));
}
