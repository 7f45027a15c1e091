#include "repl/remote/caller.h"

#include "vm/api/code.h"
#include "vm/api/io.h"
#include "vm/api/values.h"
#include "vm/base/timer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
  SETTLE_NANOSECONDS = 100000, // Far longer than a store takes to reach another core.
  SEARCHES = 25,               // A process that has just been started has no doorbell yet.
  SEARCH_NANOSECONDS = 20000000,
};

static const char link_text[] = "/memfd:" DOORBELL_NAME " (deleted)";

void raise_unreachable(Vm *vm, pid_t pid, const char *reason) {
  raise_error(vm, ERROR_FILE, VALUE_NULL, "cannot attach to process %d: %s", pid, reason);
}

static void rest(uint64_t nanoseconds) {
  struct timespec left = as_timespec(nanoseconds);
  while (nanosleep(&left, &left) != 0)
    continue;
}

// Finding it.

static bool is_doorbell(DIR *folder, const char *name) {
  char link[sizeof link_text];
  return readlinkat(dirfd(folder), name, link, sizeof link) == sizeof link_text - 1 &&
         memcmp(link, link_text, sizeof link_text - 1) == 0;
}

// Sets the caller's path, or returns false.
static bool find_page(Vm *vm, Caller *caller) {
  int length = snprintf(caller->path, sizeof caller->path, "/proc/%d/fd/", caller->pid);
  DIR *folder = opendir(caller->path);
  if (!folder)
    raise_unreachable(vm, caller->pid,
                      errno == ENOENT   ? "there is no such process"
                      : errno == EACCES ? "it is another user's, and only they and root may attach"
                                        : strerror(errno));
  const struct dirent *entry = readdir(folder);
  while (entry && !is_doorbell(folder, entry->d_name))
    entry = readdir(folder);
  if (entry)
    snprintf(caller->path + length, sizeof caller->path - length, "%.16s", entry->d_name);
  closedir(folder);
  return entry != NULL;
}

static bool map_page(Caller *caller) {
  int descriptor = open(caller->path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  struct stat file;
  bool is_whole = fstat(descriptor, &file) == 0 && file.st_size > 0;
  Doorbell *bell = is_whole
                       ? mmap(NULL, sizeof *bell, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                       : MAP_FAILED;
  close(descriptor);
  if (bell == MAP_FAILED)
    return false;
  caller->bell = bell;
  caller->inode = file.st_ino;
  if (bell->version == 0)
    caller_close(caller);
  return caller->bell != NULL;
}

void caller_open(Vm *vm, Caller *caller) {
  for (int searches = 1; !find_page(vm, caller) || !map_page(caller); searches++) {
    if (searches == SEARCHES)
      raise_unreachable(vm, caller->pid,
                        "it is not a running Sonde program, or it has --no-attach or "
                        "SONDE_ATTACH=0");
    rest(SEARCH_NANOSECONDS);
    check_interrupt(vm);
  }
  if (caller->bell->version != DOORBELL_VERSION)
    raise_unreachable(vm, caller->pid, "it is another version of Sonde; attach with that one");
}

void caller_close(Caller *caller) {
  if (caller->bell)
    munmap(caller->bell, sizeof *caller->bell);
  caller->bell = NULL;
}

// Ringing it.

bool caller_is_alone(const Caller *caller) {
  struct stat file;
  return stat(caller->path, &file) != 0 || file.st_ino != caller->inode;
}

void caller_leave_number(const Caller *caller, uint64_t number) {
  atomic_compare_exchange_strong(&caller->bell->caller, &(uint64_t){0}, number);
}

void caller_ring(const Caller *caller) {
  Doorbell *bell = caller->bell;
  doorbell_keep_quiet(bell, clock_nanoseconds(CLOCK_MONOTONIC) + RING_NANOSECONDS);
  bell->is_rung = true;
  rest(SETTLE_NANOSECONDS);
  if (!caller_is_alone(caller) && !bell->is_away)
    tgkill(caller->pid, bell->thread ? bell->thread : caller->pid, DOORBELL_SIGNAL);
}

// The state is the letter after the command's name, which is in parentheses and may hold any text.
static bool is_suspended(Vm *vm, pid_t pid) {
  char line[256] = "";
  FILE *file = fopen(scratch_printf(vm, "/proc/%d/stat", pid), "re");
  if (!file)
    return false;
  size_t length = fread(line, 1, sizeof line - 1, file);
  (void)fclose(file);
  const char *name_end = memrchr(line, ')', length);
  return name_end && name_end[1] && (name_end[2] == 'T' || name_end[2] == 't');
}

const char *caller_obstacle(Vm *vm, const Caller *caller) {
  const Doorbell *bell = caller->bell;
  if (is_suspended(vm, caller->pid))
    return "it is suspended, as by Ctrl-Z or a debugger";
  if (!bell->is_away)
    return "it is in one long built-in or collection, or cannot reach this network namespace";
  size_t length = strnlen(bell->place, sizeof bell->place);
  return length ? scratch_printf(vm, "it is in a foreign call, to %s",
                                 printable(vm, bell->place, length))
                : "it is in C code of its own";
}
