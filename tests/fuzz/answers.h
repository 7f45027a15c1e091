// What the targets for queries and for recordings share.
#pragma once

#include "profiler/query/query.h"

// Runs the query, and checks that its table is printable and that its JSON has the same rows.
// Returns their number.
size_t check_answer(Vm *vm, Query query, const Profile *profile);

// Fails unless the text is JSON. Returns its number of items if it is an array.
size_t check_json(const char *what, const char *text, size_t length);
