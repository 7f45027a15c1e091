// Checks of invariants. `make ASSERT=yes` turns them on; otherwise they generate no code.
#pragma once

#ifdef SONDE_ASSERT
#define ASSERTING 1
#else
#define ASSERTING 0
#endif

// Aborts if the condition is false. The condition must have no effects: the default build compiles
// it, so that it cannot rot, but does not evaluate it.
#define ASSERT(condition) \
  (!ASSERTING || (condition) ? (void)0 : assertion_failed(__FILE__, __LINE__, #condition))

// Marks a place that control cannot reach, such as the end of a `switch` that names every case.
#define UNREACHABLE() \
  (ASSERTING ? assertion_failed(__FILE__, __LINE__, "unreachable") : __builtin_unreachable())

_Noreturn void assertion_failed(const char *file, int line, const char *condition);
