// The front end: reading, compiling and evaluating forms, at the top level or inside a frame.
#pragma once

#include "vm/front/dialect.h"
#include "vm/front/expand/features.h"
#include "vm/front/front.h"
#include "vm/front/read/reader.h"
#include "vm/front/read/script_header.h"
#include "vm/front/read/spelling.h"
#include "vm/front/read/syntax.h"
#include "vm/front/within.h"
