// Values: their layouts, making them, keeping them across collections, and numbers.
#pragma once

#include "vm/builtins/foreign/pointer.h"
#include "vm/exec/records.h"
#include "vm/number/integer.h"
#include "vm/number/number.h"
#include "vm/object/collector.h"
#include "vm/object/exceptions.h"
#include "vm/object/heap.h"
#include "vm/object/make.h"
#include "vm/object/scratch_text.h"
