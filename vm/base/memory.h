// The C heap, for the VM's own tables. Running out of it is fatal; see fatal.h.
#pragma once

#include "vm/base/fatal.h"

#include <stddef.h>
#include <stdlib.h>

// Zeroed.
void *must_allocate(size_t bytes) __attribute__((returns_nonnull));
void *must_reallocate(void *memory, size_t bytes) __attribute__((returns_nonnull));
void *must_copy(const void *memory, size_t bytes) __attribute__((returns_nonnull));
char *must_copy_text(const char *text) __attribute__((returns_nonnull));
char *must_printf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

// A growable array. It starts zeroed; its owner frees `items`.
#define ARRAY(Type)          \
  struct {                   \
    __typeof__(Type) *items; \
    size_t count;            \
    size_t capacity;         \
  }

#define ARRAY_PUSH(array, ...)                                                                  \
  do {                                                                                          \
    if ((array).count == (array).capacity) {                                                    \
      (array).capacity = (array).capacity * 2 + 8;                                              \
      (array).items = must_reallocate((array).items, (array).capacity * sizeof *(array).items); \
    }                                                                                           \
    (array).items[(array).count] = (__VA_ARGS__);                                               \
    (array).count++;                                                                            \
  } while (0)
