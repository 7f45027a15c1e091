// Locales as Scheme values.
#pragma once

#include "vm/object/state.h"

#include <locale.h>

locale_t locale_argument(Vm *vm, const Value *argv, size_t index);
