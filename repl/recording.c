#include "repl/recording.h"

#include "profiler/recording/recording.h"
#include "repl/text.h"
#include "vm/builtins/output_file.h"

typedef ARRAY(Profile *) LoadedProfiles;

static void free_loaded(__attribute__((unused)) Vm *vm, void *state) {
  LoadedProfiles *loaded = state;
  for (size_t i = 0; i < loaded->count; i++)
    profile_free(loaded->items[i]);
  free(loaded->items);
}

const Profile *load_recording(Vm *vm, const char *path) {
  static const ExtensionClass class = {sizeof(LoadedProfiles), free_loaded};
  LoadedProfiles *loaded = vm_extension(vm, &class);
  Profile *profile = recording_read(vm, path);
  ARRAY_PUSH(*loaded, profile);
  note_input_file(vm, path);
  if (profile->damage)
    port_printf(vm, standard_error(vm), "sonde: warning: %s is partial: %s\n",
                printable(vm, path, strlen(path)), profile->damage);
  return profile;
}
