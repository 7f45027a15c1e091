// The time and memory that programs have used. The meter stands still for a program that is
// stopped: it runs for what is evaluated at the stop, and is then set back.
#pragma once

#include "vm/api/values.h"

typedef struct Reading {
  uint64_t real_nanoseconds;
  uint64_t run_nanoseconds; // CPU time.
  uint64_t collection_nanoseconds;
  uint64_t bytes_allocated;
  uint64_t collections;
} Reading;

Reading meter_read(Vm *vm);

// What has been used since an earlier reading.
Reading meter_since(Vm *vm, Reading earlier);

void meter_set_back(Vm *vm, Reading earlier);
