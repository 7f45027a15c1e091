// Finding the encoding that a file declares, where Guile looks for it, and converting from that.
#include "vm/exec/source/encoding.h"

#include "vm/base/memory.h"
#include "vm/base/unicode.h"
#include "vm/object/scratch_text.h"

#include <iconv.h>
#include <regex.h>
#include <strings.h>

enum {
  NAME_GROUP = 3, // Of the pattern in declared_encoding().
};

const char *declared_encoding(Vm *vm, const char *bytes, size_t length) {
  static const char pattern[] = "(;|-\\*-|^#).*\\<(en)?coding[:=][ \t]*([-_.[:alnum:]]+)";
  const char *head = scratch_printf(
      vm, "%.*s", (int)(length < DECLARATION_BYTES ? length : DECLARATION_BYTES), bytes);
  regex_t regex;
  // Few files have the word, and the others are spared compiling the pattern.
  if (!strstr(head, "coding") || regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
    return NULL;
  regmatch_t groups[NAME_GROUP + 1];
  bool is_declared = regexec(&regex, head, COUNT_OF(groups), groups, 0) == 0;
  regfree(&regex);
  const regmatch_t *name = &groups[NAME_GROUP];
  return is_declared ? scratch_printf(vm, "%.*s", name->rm_eo - name->rm_so, head + name->rm_so)
                     : NULL;
}

// UTF-8 is left to the reader, which lets any byte pass in a comment. A name that the system does
// not know is prose, as in `;; Huffman coding: trees`. So is UTF-16 or UTF-32, in which the
// comment itself could not have been read.
Recoding recode_as_declared(Vm *vm, const char *bytes, size_t length) {
  const char *encoding = declared_encoding(vm, bytes, length);
  if (!encoding || strncasecmp(encoding, "utf", strlen("utf")) == 0)
    return (Recoding){0};
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return (Recoding){0};
  size_t room = length * UTF8_MAX_BYTES;
  char *text = must_allocate(room);
  char *input = (char *)bytes;
  char *output = text;
  iconv(converter, &input, &length, &output, &room);
  iconv_close(converter);
  return (Recoding){encoding, text, (size_t)(output - text), (size_t)(input - bytes)};
}
