// What a word can be follows from the text before it and from the command table.
#include "repl/session/completion.h"

#include "repl/session/brackets.h"
#include "repl/session/command.h"
#include "repl/session/names.h"

#include <stdio.h>

enum {
  LONGEST_WORD = 64
};

typedef struct Search {
  const char *word;
  Sink *found;
} Search;

static void offer(Search *search, const char *name) {
  if (strncmp(name, search->word, strlen(search->word)) == 0)
    sink_write(search->found, name, strlen(name) + 1);
}

static void offer_each(Search *search, const char *const *names) {
  for (; *names; names++)
    offer(search, *names);
}

static void offer_binding(UNUSED Vm *vm, Value symbol, void *search) {
  offer(search, symbol_name(symbol));
}

static void offer_commands(Search *search) {
  for (const CommandGroup *group = command_groups; group->title; group++) {
    for (const Command *const *command = group->commands; *command; command++)
      offer(search, (*command)->name);
  }
}

static void offer_options(Search *search, const Option *table, const char *prefix) {
  for (const Option *option = table; option && option->name; option++) {
    char keyword[LONGEST_WORD];
    snprintf(keyword, sizeof keyword, "%s%s", prefix, option->name);
    offer(search, keyword);
  }
}

// The option whose keyword is the last word of `text`, or null.
static const Option *option_at_end(const Option *table, const char *text) {
  const char *colon = strrchr(text, ':');
  char name[LONGEST_WORD];
  char further;
  if (!colon || sscanf(colon, ":%63s %c", name, &further) != 1)
    return NULL;
  for (const Option *option = table; option && option->name; option++) {
    if (strcmp(option->name, name) == 0)
      return option;
  }
  return NULL;
}

static bool is_blank(const char *text) {
  return text[strspn(text, " \t")] == '\0';
}

// `rest` is what stands between the command's name and the word.
static void offer_for_command(Vm *vm, Search *search, const Command *command, const char *rest) {
  const Option *option = option_at_end(command->options, rest);
  if (command == &help_command)
    offer_commands(search);
  else if (option && option->kind == OPTION_CHOICE)
    offer_each(search, option->choices);
  else if (option && option->kind == OPTION_BOOLEAN)
    offer_each(search, (const char *const[]){"#t", "#f", NULL});
  else if (search->word[0] == '#')
    offer_options(search, command->options, "#:");
  else if (command->words && is_blank(rest))
    offer_each(search, command->words);
  else if (command->settings && is_blank(rest))
    offer_options(search, command->settings, "");
  else
    for_each_public_name(vm, offer_binding, search);
}

static bool ends_in_string(const char *text) {
  Brackets brackets = {0};
  brackets_scan(&brackets, text, strlen(text));
  bool in_string = brackets.context == IN_STRING;
  brackets_free(&brackets);
  return in_string;
}

bool find_completions(Vm *vm, const char *before, const char *word, Sink *found) {
  before += strspn(before, " \t");
  char name[LONGEST_WORD];
  int name_end = 0;
  const Command *command =
      sscanf(before, ",%63[^ \t(]%n", name, &name_end) == 1 ? find_command(name) : NULL;
  if ((command && command->takes_file) || ends_in_string(before))
    return false;

  Search *search = &(Search){word, found};
  if (strcmp(before, ",") == 0)
    offer_commands(search);
  else if (command)
    offer_for_command(vm, search, command, before + name_end);
  else
    for_each_public_name(vm, offer_binding, search);
  return true;
}
