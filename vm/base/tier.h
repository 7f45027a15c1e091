// The tiers that run code, and the JIT's moves between them. The VM and its profiles share these.
#pragma once

typedef enum Tier {
  TIER_INTERPRETER,
  TIER_NATIVE,
  TIER_BUILTIN,
} Tier;

// X(ID, name)
#define JIT_EVENT_KINDS(X)      \
  X(COMPILED, "compiled")       \
  X(REFUSED, "refused")         \
  X(DEOPTIMIZED, "deoptimised") \
  X(RETIRED, "retired")

typedef enum JitEventKind {
#define X(id, name) JIT_##id,
  JIT_EVENT_KINDS(X)
#undef X
  JIT_EVENT_KIND_COUNT
} JitEventKind;

static inline const char *jit_event_name(JitEventKind kind) {
#define X(id, name) name,
  return (const char *const[]){JIT_EVENT_KINDS(X)}[kind];
#undef X
}
