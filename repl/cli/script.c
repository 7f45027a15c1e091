// A header that is a shell script may compute Guile's arguments in any way, and set its
// environment. So it is not interpreted here: its own shell runs it, with one word replaced.
#include "repl/cli/script.h"

#include "vm/api/eval.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char blanks[] = " \t\r";

// The text of a file up to any NUL; or null, with errno set.
static char *read_text(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  char *text = NULL;
  bool is_read = getdelim(&text, &(size_t){0}, '\0', file) >= 0;
  int error = ferror(file) ? errno : 0;
  fclose(file);
  if (is_read)
    return text;
  free(text);
  errno = error;
  return error ? NULL : must_copy_text("");
}

static char *copy_between(const char *start, const char *end) {
  return must_printf("%.*s", (int)(end - start), start);
}

void split_at_blanks(const char *text, ScriptWords *words) {
  for (size_t length; *(text += strspn(text, blanks)); text += length) {
    length = strcspn(text, blanks);
    ARRAY_PUSH(*words, copy_between(text, text + length));
  }
}

// The \ switch.

// What follows a backslash is three octal digits, n, t, or a character that stands for itself.
static char take_escape(const char **text) {
  const size_t octal_digits = 3;
  if (strspn(*text, "01234567") >= octal_digits) {
    char digits[] = {(*text)[0], (*text)[1], (*text)[2], '\0'};
    *text += octal_digits;
    return (char)strtol(digits, NULL, 8);
  }
  char c = *(*text)++;
  return (char)(c == 'n' ? '\n' : c == 't' ? '\t' : c);
}

// Each space ends an argument, so two in a row give an empty one.
bool read_second_line(const char *path, ScriptWords *words) {
  char *text = read_text(path);
  if (!text)
    return false;
  const char *rest = strchrnul(text, '\n');
  rest += *rest == '\n';
  while (*rest && *rest != '\n') {
    char *end = text; // An argument is no longer than the text that has been read.
    while (*rest && *rest != '\n' && *rest != ' ') {
      char c = *rest++;
      *end++ = (char)(c == '\\' && *rest ? take_escape(&rest) : c);
    }
    ARRAY_PUSH(*words, copy_between(text, end));
    rest += *rest == ' ';
  }
  free(text);
  return true;
}

// Finding Guile in a header.

// Blanks between quotes, parentheses or braces do not end a shell's word.
static const char *shell_word_end(const char *text) {
  char quote = '\0';
  for (int depth = 0; *text && (quote || depth > 0 || !strchr(" \t\n;", *text)); text++) {
    if (*text == '\\' && text[1] && quote != '\'')
      text++;
    else if (quote)
      quote = (char)(*text == quote ? '\0' : quote);
    else if (strchr("'\"`", *text))
      quote = *text;
    else
      depth += (*text == '(' || *text == '{') - (*text == ')' || *text == '}');
  }
  return text;
}

static bool is_assignment(const char *word) {
  return word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")] == '=';
}

// Splits the commands round the first word that names Guile after an `exec`, if there is one.
static bool split_at_guile(const char *commands, Launch *launch) {
  bool is_exec = false;
  for (const char *word = commands, *end; *(word += strspn(word, blanks)); word = end) {
    end = *word == '#' ? strchrnul(word, '\n') : shell_word_end(word);
    if (end == word || *word == '#') {
      end += end == word;
      is_exec = false;
    } else if (is_exec && !is_assignment(word) && find_guile(word, end)) {
      launch->before = copy_between(commands, word);
      launch->after = must_copy_text(end);
      return true;
    }
    is_exec |= end - word == strlen("exec") && strncmp(word, "exec", strlen("exec")) == 0;
  }
  return false;
}

static bool names_program(const char *path, const char *name) {
  return strncmp(basename(path), name, strlen(name)) == 0;
}

// `header` follows the #!. `env -S` splits its argument much as a shell does.
static Launch launch_of(const char *header) {
  Launch launch = {0};
  char *first_line = copy_between(header, strchrnul(header, '\n'));
  ScriptWords words = {0};
  split_at_blanks(first_line, &words);
  size_t index = words.count > 1 && names_program(words.items[0], "env");
  const char *program = words.count > 0 ? words.items[index] : "";
  const char *rest =
      strstr(first_line + (index ? strlen(words.items[0]) : 0), program) + strlen(program);
  if (index > 0 && strcmp(program, "-S") == 0) {
    char *command = must_printf("exec env %s \"$0\" \"$@\"", rest);
    launch.shell = split_at_guile(command, &launch) ? must_copy_text("/bin/sh") : NULL;
    free(command);
  } else if (names_program(program, "guile")) {
    launch.is_guile = true;
    launch.argument = must_copy_text(rest + strspn(rest, blanks));
  } else if (*program && split_at_guile(header + strlen(first_line), &launch)) {
    launch.shell = must_copy_text(program);
  }
  for (size_t i = 0; i < words.count; i++)
    free(words.items[i]);
  free(words.items);
  free(first_line);
  return launch;
}

// A pipe can be read only once, and so is left alone.
Launch read_launch(const char *path) {
  struct stat status;
  char *text = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? read_text(path) : NULL;
  Launch launch = {0};
  if (text && strncmp(text, "#!", strlen("#!")) == 0) {
    char *header = text + strlen("#!");
    header[script_header_end(header, strchr(header, '\0')) - header] = '\0';
    launch = launch_of(header);
  }
  free(text);
  return launch;
}

void launch_free(Launch *launch) {
  free(launch->argument);
  free(launch->shell);
  free(launch->before);
  free(launch->after);
}

// Launching.

static void write_quoted(FILE *command, const char *word) {
  fputs(" '", command);
  for (; *word; word++)
    *word == '\'' ? fputs("'\\''", command) : fputc(*word, command);
  fputs("'", command);
}

void launch_by_shell(const Launch *launch, char **first, char **end, char **script) {
  char *self = realpath("/proc/self/exe", NULL);
  char *text = NULL;
  size_t length;
  FILE *command = self ? open_memstream(&text, &length) : NULL;
  if (!command) {
    free(self);
    return;
  }
  fputs(launch->before, command);
  write_quoted(command, self);
  for (; first < end; first++)
    write_quoted(command, *first);
  fprintf(command, " --guile --no-header%s", launch->after);
  fclose(command);

  ScriptWords arguments = {0};
  ARRAY_PUSH(arguments, launch->shell);
  ARRAY_PUSH(arguments, "-c");
  ARRAY_PUSH(arguments, text);
  do
    ARRAY_PUSH(arguments, *script);
  while (*script++);
  execvp(launch->shell, arguments.items);
  free(arguments.items);
  free(text);
  free(self);
}
