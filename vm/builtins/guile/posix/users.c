// Users and groups: those of this process, and the system's lists of them.
#include "vm/builtins/system/calls.h"

#include <dlfcn.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

// Those of this process.

#define IDENTITY(name, words)                                                            \
  BUILTIN(get##name, "get" #name, 0, 0, "", "The number of this process's " words ".") { \
    return make_fixnum(get##name());                                                     \
  }                                                                                      \
  BUILTIN(set##name, "set" #name, 1, 1, "number", "Sets this process's " words ".") {    \
    return check_call(vm, set##name(id_argument(vm, argv, 0)), "set", "the " words);     \
  }

IDENTITY(uid, "real user")
IDENTITY(gid, "real group")
IDENTITY(euid, "effective user")
IDENTITY(egid, "effective group")

BUILTIN(getgroups, "getgroups", 0, 0, "", "A vector of this process's further groups.") {
  int count = checked_result(vm, getgroups(0, NULL), "list", "the groups");
  gid_t *groups = SCRATCH(vm, gid_t, (size_t)count + 1);
  check_call(vm, getgroups(count, groups), "list", "the groups");
  Value vector = make_vector(vm, (size_t)count, VALUE_FALSE);
  for (int i = 0; i < count; i++)
    as_vector(vector)->items[i] = make_fixnum(groups[i]);
  return vector;
}

BUILTIN(setgroups, "setgroups", 1, 1, "vector", "Sets this process's further groups.") {
  const Vector *vector = vector_argument(vm, argv, 0);
  size_t count = object_length(argv[0]);
  gid_t *groups = SCRATCH(vm, gid_t, count + 1);
  for (size_t i = 0; i < count; i++)
    groups[i] = id_argument(vm, &vector->items[i], 0);
  return check_call(vm, setgroups(count, groups), "set", "the groups");
}

BUILTIN(getlogin, "getlogin", 0, 0, "", "The name of the user who logged in, or #f.") {
  return string_or_false(vm, getlogin());
}

// The system's lists.

BUILTIN(getpw, "getpw", 0, 1, "[user]",
        "The entry for a user's name or number; with none, the next entry or #f.") {
  const struct passwd *entry = argc == 0            ? getpwent()
                               : is_string(argv[0]) ? getpwnam(c_string_argument(vm, argv, 0))
                                                    : getpwuid(id_argument(vm, argv, 0));
  if (!entry && argc > 0)
    raise_error(vm, ERROR_GENERAL, LIST(vm, argv[0]), "there is no such user:");
  if (!entry)
    return VALUE_FALSE;
  return VECTOR(vm, string_from_c(vm, entry->pw_name), string_or_false(vm, entry->pw_passwd),
                make_fixnum(entry->pw_uid), make_fixnum(entry->pw_gid),
                string_or_false(vm, entry->pw_gecos), string_or_false(vm, entry->pw_dir),
                string_or_false(vm, entry->pw_shell));
}

BUILTIN(getgr, "getgr", 0, 1, "[group]",
        "The entry for a group's name or number; with none, the next entry or #f.") {
  const struct group *entry = argc == 0            ? getgrent()
                              : is_string(argv[0]) ? getgrnam(c_string_argument(vm, argv, 0))
                                                   : getgrgid(id_argument(vm, argv, 0));
  if (!entry && argc > 0)
    raise_missing_entry(vm, "group", argv[0]);
  if (!entry)
    return VALUE_FALSE;
  return VECTOR(vm, string_from_c(vm, entry->gr_name), string_or_false(vm, entry->gr_passwd),
                make_fixnum(entry->gr_gid), list_of_strings(vm, entry->gr_mem));
}

BUILTIN(setpw, "setpw", 0, 1, "[open?]", "Rewinds the list of users if given #t, or closes it.") {
  (argc > 0 && argv[0] != VALUE_FALSE ? setpwent : endpwent)();
  return VALUE_UNSPECIFIED;
}

BUILTIN(setgr, "setgr", 0, 1, "[open?]", "Rewinds the list of groups if given #t, or closes it.") {
  (argc > 0 && argv[0] != VALUE_FALSE ? setgrent : endgrent)();
  return VALUE_UNSPECIFIED;
}

// Its library is loaded here, so that other programs do not wait for it when they start.
BUILTIN(crypt, "crypt", 2, 2, "password salt", "The hash that the system stores for a password.") {
  const char *password = c_string_argument(vm, argv, 0);
  const char *salt = c_string_argument(vm, argv, 1);
  void *library = dlopen("libcrypt.so.1", RTLD_LAZY);
  __typeof__(crypt) *hash_password = library ? dlsym(library, "crypt") : NULL;
  if (!hash_password)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "%s", dlerror());
  const char *hash = hash_password(password, salt);
  check_call(vm, hash ? 0 : -1, "hash with the salt", salt);
  return string_from_c(vm, hash);
}
