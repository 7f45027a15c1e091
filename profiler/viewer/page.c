// The page is the same head for every profile, and then the profile's columns.

#include "profiler/viewer/page.h"

#include "profiler/viewer/tables.h"
#include "vm/api/io.h"
#include "vm/api/run.h"
#include "vm/api/values.h"

#include <errno.h>
#include <unistd.h>

// The page holds a trace's lines as one string, and Chromium's longest has 2^29 characters.
enum {
  MAX_TRACE_MEGABYTES = 256,
  MEGABYTE = 1000 * 1000,
};

extern const char page_head[]; // See page_head.S.

typedef struct Page {
  const Profile *profile;
  const Profile *base;
} Page;

static void check_size(Vm *vm, const Profile *profile) {
  size_t megabytes = profile->timeline.texts.length / MEGABYTE;
  if (megabytes > MAX_TRACE_MEGABYTES)
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "the trace has %zu MB of text, and a page holds %d MB; record less of it with "
                "--only, --depth or --limit",
                megabytes, MAX_TRACE_MEGABYTES);
}

// Of a base the page shows only costs, so its code and its trace stay out.
static Profile costs_alone(const Profile *base) {
  Profile costs = *base;
  costs.timeline.events.count = 0;
  costs.listings.units.count = 0;
  costs.listings.log.count = 0;
  return costs;
}

static void write_page(Vm *vm, Port *port, void *context) {
  const Page *page = context;
  ColumnWriter writer = {.vm = vm,
                         .port = port,
                         .profile = "run",
                         .plain = scratch_sink(vm),
                         .packed = scratch_sink(vm)};
  port_write_c(vm, port, page_head);
  write_profile_tables(&writer, page->profile);
  if (page->profile->mode == MODE_HEAP)
    write_census(&writer, page->profile, page->base);
  if (page->base) {
    Profile base = costs_alone(page->base);
    writer.profile = "base";
    write_profile_tables(&writer, &base);
    write_matches(&writer, page->base, page->profile);
  }
}

void page_save(Vm *vm, const Profile *profile, const Profile *base, const char *path) {
  check_size(vm, profile);
  write_output_file(vm, path, FILE_PRIVATE, write_page, &(Page){profile, base});
}

void page_write(Vm *vm, const Profile *profile, Port *port) {
  check_size(vm, profile);
  write_page(vm, port, &(Page){profile, NULL});
}

const char *page_save_temporary(Vm *vm, const Profile *profile, const Profile *base) {
  check_size(vm, profile);
  const char *folder = temporary_directory();
  char *path = scratch_printf(vm, "%s/sonde-XXXXXX.html", folder);
  int descriptor = mkstemps(path, strlen(".html"));
  if (descriptor < 0)
    raise_file_error(vm, "write a page in", folder, errno);
  close(descriptor);
  page_save(vm, profile, base, path);
  return path;
}
