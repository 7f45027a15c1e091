// Text in and out: ports, the printer, the tools' output files, and tables of options.
#pragma once

#include "vm/io/collections.h"
#include "vm/io/nearest.h"
#include "vm/io/options.h"
#include "vm/io/outlet.h"
#include "vm/io/output_file.h"
#include "vm/io/port.h"
#include "vm/io/print.h"
#include "vm/io/print_labels.h"
#include "vm/io/terminal.h"
