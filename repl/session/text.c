// Colour and width.
#include "repl/session/text.h"

#include "vm/api/values.h"

#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>
#include <uniwidth.h>

enum {
  USUAL_COLUMNS = 80,
};

static const char *const escapes[] = {
    [STYLE_ERROR] = "\033[1;31m",  [STYLE_NAME] = "\033[36m", [STYLE_PLACE] = "\033[1m",
    [STYLE_PROMPT] = "\033[1;32m", [STYLE_TITLE] = "\033[1m", [STYLE_NONE] = "\033[0m",
};

bool terminal_takes_escapes(void) {
  const char *terminal = getenv("TERM");
  return terminal && *terminal && strcmp(terminal, "dumb") != 0;
}

const char *style_escape(const Port *port, Style style) {
  const char *refusal = getenv("NO_COLOR");
  bool coloured = !(refusal && *refusal) && terminal_takes_escapes() && port_is_terminal(port) &&
                  !port->outlet && isatty(STDIN_FILENO);
  return coloured ? escapes[style] : "";
}

const char *styled(Vm *vm, const Port *port, Style style, const char *text) {
  const char *escape = style_escape(port, style);
  return *escape ? scratch_printf(vm, "%s%s%s", escape, text, escapes[STYLE_NONE]) : text;
}

size_t port_columns(const Port *port) {
  size_t columns = terminal_size(port).columns;
  return columns > 0 ? columns : USUAL_COLUMNS;
}

size_t text_columns(const char *text, size_t length) {
  return u8_width((const uint8_t *)text, length, "UTF-8");
}

size_t columns_left(size_t columns, size_t used) {
  const size_t fewest = 24;
  return columns > used + fewest ? columns - used : fewest;
}
