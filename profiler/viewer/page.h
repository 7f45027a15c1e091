// A profile as one HTML file that needs nothing else. Its code is in page/, and starts in main.js.
#pragma once

#include "profiler/model/profile.h"
#include "vm/api/io.h"

// Writes the file as write_output_file() does, for its owner alone to read. `base`, which may be
// null, is a profile to compare with. It raises a file error for a trace that no browser could
// hold.
void page_save(Vm *vm, const Profile *profile, const Profile *base, const char *path);

// The same with no base, to a port.
void page_write(Vm *vm, const Profile *profile, Port *port);

// As page_save(), to a new file among the temporary ones. Returns its path, in scratch memory.
const char *page_save_temporary(Vm *vm, const Profile *profile, const Profile *base);
