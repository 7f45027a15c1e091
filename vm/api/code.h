// Code as tools see it: procedures, their bytecode, variables, frames, native units and sources.
#pragma once

#include "vm/exec/code.h"
#include "vm/exec/continuation.h"
#include "vm/exec/frame.h"
#include "vm/exec/global.h"
#include "vm/exec/naming.h"
#include "vm/exec/opcodes.h"
#include "vm/exec/source/printable.h"
#include "vm/exec/source/source.h"
#include "vm/exec/units.h"
#include "vm/io/disassemble.h"
