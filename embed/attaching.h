// Letting `sonde stack`, `attach` and the rest reach a host's VM; see SONDE_ATTACHABLE.
#pragma once

#include "vm/api/run.h"

// The VM starts out as away in the host's code. Returns false if the process has such a VM already.
bool attaching_allow(Vm *vm);

// These do nothing for any other VM. The first ends its clients' services, and needs it whole.
void attaching_end_services(Vm *vm);
void attaching_forbid(Vm *vm);
