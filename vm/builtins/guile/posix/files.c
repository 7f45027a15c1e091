// Files by name: their status, permissions, times and links. Those that any script needs are in
// vm/builtins/io/files.c.
#include "vm/array/packing.h"
#include "vm/builtins/system/calls.h"
#include "vm/number/number.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

// Status.

static const char *const type_names[] = {"regular",      "directory", "symlink", "block-special",
                                         "char-special", "fifo",      "socket",  NULL};
static const mode_t type_bits[] = {S_IFREG, S_IFDIR, S_IFLNK, S_IFBLK, S_IFCHR, S_IFIFO, S_IFSOCK};

static const char *type_name(mode_t mode) {
  for (size_t i = 0; i < COUNT_OF(type_bits); i++)
    if ((mode & S_IFMT) == type_bits[i])
      return type_names[i];
  return "unknown";
}

// Overlay and network file systems use all 64 bits of an inode's number.
static Value from_unsigned(Vm *vm, uint64_t number) {
  static const Packing word = {ENCODING_UNSIGNED, ENDIAN_NATIVE, sizeof number};
  return unpack_number(vm, (const uint8_t *)&number, word);
}

// The order is that of the accessors in vm/scheme/guile/posix/fields.scm.
static Value status_to_vector(Vm *vm, const struct stat *status) {
  return VECTOR(vm, from_unsigned(vm, status->st_dev), from_unsigned(vm, status->st_ino),
                make_fixnum(status->st_mode), from_unsigned(vm, status->st_nlink),
                make_fixnum(status->st_uid), make_fixnum(status->st_gid),
                from_unsigned(vm, status->st_rdev), make_integer(vm, status->st_size),
                make_integer(vm, status->st_atime), make_integer(vm, status->st_mtime),
                make_integer(vm, status->st_ctime), make_fixnum(status->st_blksize),
                make_integer(vm, status->st_blocks), intern_c(vm, type_name(status->st_mode)),
                make_fixnum(status->st_mode & ALLPERMS), make_fixnum(status->st_atim.tv_nsec),
                make_fixnum(status->st_mtim.tv_nsec), make_fixnum(status->st_ctim.tv_nsec));
}

// A file that is given by its path, or else by a port or a descriptor.
typedef struct File {
  const char *name;
  bool is_path;
  int descriptor;
} File;

static File file_argument(Vm *vm, const Value *argv) {
  if (is_string(argv[0]))
    return (File){path_argument(vm, argv, 0), true, NO_DESCRIPTOR};
  if (!is_port(argv[0]) && !is_fixnum(argv[0]))
    raise_wrong_type(vm, 0, argv[0], "a path, a file port or a file descriptor");
  return (File){descriptor_name(argv[0]), false, descriptor_argument(vm, argv, 0)};
}

BUILTIN(stat, "stat", 1, 2, "file [raise?]",
        "The status of a path, port or descriptor, for stat:size and the like. A failure gives #f "
        "if the flag is #f.") {
  File file = file_argument(vm, argv);
  struct stat status;
  int result = file.is_path ? stat(file.name, &status) : fstat(file.descriptor, &status);
  if (result < 0 && argc > 1 && argv[1] == VALUE_FALSE)
    return VALUE_FALSE;
  check_call(vm, result, "examine", file.name);
  return status_to_vector(vm, &status);
}

BUILTIN(lstat, "lstat", 1, 1, "path", "As stat, but of a symbolic link itself.") {
  const char *path = path_argument(vm, argv, 0);
  struct stat status;
  check_call(vm, lstat(path, &status), "examine", path);
  return status_to_vector(vm, &status);
}

// Changing it.

static mode_t permissions_argument(Vm *vm, const Value *argv, size_t index) {
  return (mode_t)int_argument(vm, argv, index) & ALLPERMS;
}

BUILTIN(chmod, "chmod", 2, 2, "file permissions", "Sets the permissions of a file.") {
  File file = file_argument(vm, argv);
  mode_t mode = permissions_argument(vm, argv, 1);
  int result = file.is_path ? chmod(file.name, mode) : fchmod(file.descriptor, mode);
  return check_call(vm, result, "set the permissions of", file.name);
}

BUILTIN(chown, "chown", 3, 3, "file user group", "Sets the owners of a file; -1 keeps one.") {
  File file = file_argument(vm, argv);
  uid_t user = id_argument(vm, argv, 1);
  gid_t group = id_argument(vm, argv, 2);
  int result = file.is_path ? chown(file.name, user, group) : fchown(file.descriptor, user, group);
  return check_call(vm, result, "set the owner of", file.name);
}

// The seconds are at argv[index], and the nanoseconds two places on.
static struct timespec time_arguments(Vm *vm, size_t argc, const Value *argv, size_t index) {
  if (index >= argc)
    return (struct timespec){.tv_nsec = UTIME_NOW};
  return (struct timespec){range_argument(vm, argv, index, FIXNUM_MIN, FIXNUM_MAX),
                           flags_argument(vm, argc, argv, index + 2)};
}

BUILTIN(utime, "utime", 1, 6, "path [accessed modified [accessed-ns modified-ns [flags]]]",
        "Sets the times of a file, by default to the present.") {
  const size_t flags_index = 5;
  const char *path = path_argument(vm, argv, 0);
  struct timespec times[] = {time_arguments(vm, argc, argv, 1), time_arguments(vm, argc, argv, 2)};
  int flags = flags_argument(vm, argc, argv, flags_index);
  return check_call(vm, utimensat(AT_FDCWD, path, times, flags), "set the times of", path);
}

BUILTIN(umask, "umask", 0, 1, "[mask]",
        "The permissions that new files are denied. A mask replaces them.") {
  mode_t old = umask(argc > 0 ? permissions_argument(vm, argv, 0) : ALLPERMS);
  if (argc == 0)
    umask(old);
  return make_fixnum(old);
}

// Links and special files.

BUILTIN(link, "link", 2, 2, "old new", "Gives a file a further name.") {
  const char *old = path_argument(vm, argv, 0);
  const char *path = path_argument(vm, argv, 1);
  return check_call(vm, link(old, path), "make the link", path);
}

BUILTIN(symlink, "symlink", 2, 2, "target path", "Makes a symbolic link.") {
  const char *target = path_argument(vm, argv, 0);
  const char *path = path_argument(vm, argv, 1);
  return check_call(vm, symlink(target, path), "make the link", path);
}

BUILTIN(readlink, "readlink", 1, 1, "path", "What a symbolic link points to.") {
  const char *path = path_argument(vm, argv, 0);
  char target[PATH_MAX];
  int length = checked_result(vm, (int)readlink(path, target, sizeof target), "follow", path);
  return string_from_utf8(vm, target, (size_t)length);
}

BUILTIN(mknod, "mknod", 4, 4, "path type permissions device",
        "Makes a special file, of a type that stat:type gives, such as fifo.") {
  const char *path = path_argument(vm, argv, 0);
  mode_t type = type_bits[choice_argument(vm, argv, 1, type_names, "a type of file")];
  mode_t permissions = permissions_argument(vm, argv, 2);
  dev_t device = (dev_t)range_argument(vm, argv, 3, 0, FIXNUM_MAX);
  return check_call(vm, mknod(path, type | permissions, device), "make", path);
}

// Temporary files.

BUILTIN(mkdtemp, "mkdtemp", 1, 1, "template",
        "Makes a directory, and gives its name: the template with its last XXXXXX made unique.") {
  char *path = c_string_argument(vm, argv, 0);
  check_call(vm, mkdtemp(path) ? 0 : -1, "make", path);
  return string_from_c(vm, path);
}

// The whole file system.

BUILTIN(sync, "sync", 0, 0, "", "Has the system write all that it holds to its disks.") {
  sync();
  return VALUE_UNSPECIFIED;
}

BUILTIN(chroot, "chroot", 1, 1, "path", "Makes a directory the root for this process.") {
  const char *path = path_argument(vm, argv, 0);
  return check_call(vm, chroot(path), "change the root to", path);
}
