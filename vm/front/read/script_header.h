// The header of a script: from its #! to a !#, as in Guile, or else its first line.
#pragma once

// Where the header ends. `text` starts after the #!.
const char *script_header_end(const char *text, const char *end);

// Where the text first has Guile's name, in either case; or null.
const char *find_guile(const char *text, const char *end);
