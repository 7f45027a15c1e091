// Running: making a VM, calling Scheme from C and C from Scheme, errors, and the process's life.
#pragma once

#include "vm/builtins/foreign/call.h"
#include "vm/builtins/system/process.h"
#include "vm/exec/builtin.h"
#include "vm/exec/error.h"
#include "vm/exec/process/doorbell.h"
#include "vm/exec/process/fork.h"
#include "vm/exec/process/halt.h"
#include "vm/exec/process/signals.h"
#include "vm/exec/process/visit.h"
#include "vm/exec/process/wait.h"
#include "vm/exec/run.h"
#include "vm/exec/thread/thread.h"
#include "vm/exec/values.h"
#include "vm/vm.h"
