// Where the files of libraries and modules are looked for.
//
// The variable %load-path starts with the directories of -L, then has those of GUILE_LOAD_PATH, and
// ends with the system directories: an installed Guile's, or those of GUILE_SYSTEM_PATH. A search
// goes through the user's directories, then that of the program, and then the system's.
#pragma once

#include "vm/front/expand/expander.h"

void search_path_create(Vm *vm);
void search_path_destroy(Vm *vm);

typedef struct Search {
  const char *path;         // Null if there is no such file.
  const char *tried;        // The places that were tried, as a phrase for users.
  bool is_unknown_to_guile; // It was found beside a Guile program, where Guile does not look.
} Search;

// Looks for each of the relative paths in each directory. `syntax` is what asks for the file.
Search search_for(Expander *expander, Value syntax, size_t count, const char *const *relatives);

// The absolute path of the file that a string names, with or without ".scm".
const char *find_on_search_path(Expander *expander, Value file);

// The source whose import began the loading.
SourceId root_source(Expander *expander, Value syntax);

// The system directory that has Guile's own modules, or null.
const char *guile_directory(Vm *vm);
