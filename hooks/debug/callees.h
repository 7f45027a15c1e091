// What a call calls, as far as its bytecode tells. No frame's values and no feedback are read, so
// the answer is the same in every tier.
#pragma once

#include "vm/api/code.h"

// The procedure that the call at `pc` has called whenever it ran since the Code with the serial
// `since` was made; or null if that is not known.
Code *known_callee(const Code *clause, uint32_t pc, uint64_t since);

// The same for the procedure that the call gives as its first argument.
Code *known_first_argument(const Code *clause, uint32_t pc, uint64_t since);
