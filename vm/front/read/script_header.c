// Where a script's header ends, and whether it is about Guile.
#include "vm/front/read/script_header.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

// Whether a !# closes a header from a line after the first. It must start the line, or end one that
// is not Scheme, as in `exec guile -s "$0" "$@" # !#`.
static bool closes_header(const char *line, const char *closer, const char *line_end) {
  const char *after = closer + strlen("!#");
  while (after < line_end && isspace((uint8_t)*after))
    after++;
  const char *first = line + strspn(line, " \t"); // It stops at the closer, if not before.
  return first == closer || (after == line_end && *first != '(' && *first != ';');
}

// The end of the !# that closes the header which `text` is in; or null if it is of one line.
static const char *closer_end(const char *text, const char *end) {
  for (const char *line = text, *line_end; line < end; line = line_end + 1) {
    line_end = memchr(line, '\n', end - line);
    line_end = line_end ? line_end : end;
    const char *closer = memmem(line, line_end - line, "!#", 2);
    const char *opener = memmem(line, line_end - line, "#!", 2);
    if (line > text && opener && (opener + 2 == line_end || isspace((uint8_t)opener[2])))
      return NULL; // Any later !# closes this comment.
    if (closer && (line == text || closes_header(line, closer, line_end)))
      return closer + strlen("!#");
  }
  return NULL;
}

const char *script_header_end(const char *text, const char *end) {
  const char *found = closer_end(text, end);
  found = found ? found : memchr(text, '\n', end - text);
  return found ? found : end;
}

const char *find_guile(const char *text, const char *end) {
  static const char name[] = "guile";
  for (; (size_t)(end - text) >= strlen(name); text++) {
    if (strncasecmp(text, name, strlen(name)) == 0)
      return text;
  }
  return NULL;
}
