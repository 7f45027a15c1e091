// `,view` and `sonde view`.

#include "profiler/analysis/label.h"
#include "profiler/viewer/browser.h"
#include "profiler/viewer/page.h"
#include "repl/commands/recording.h"
#include "repl/session/path.h"
#include "vm/api/run.h"

static void open_page(Vm *vm, const Profile *profile, const Profile *base, Port *port) {
  const char *path = page_save_temporary(vm, profile, base);
  if (open_in_browser(path))
    port_printf(vm, port, "Opened %s\n", safe_text(vm, path));
  else
    port_printf(vm, port,
                "Wrote %s\nNo browser could be started here: open it yourself, or set BROWSER.\n",
                safe_text(vm, path));
}

static Outcome run_view(Vm *vm, const Invocation *invocation) {
  const Profile *profile = require_last_profile(vm, invocation->place);
  if (is_pair(invocation->operands))
    page_save(vm, profile, NULL, file_operand(vm, invocation));
  else
    open_page(vm, profile, NULL, as_port(invocation->port));
  return command_done();
}

const Command view_command = {
    .name = "view",
    .usage = "[FILE]",
    .summary = "open the last profile as a page in a browser",
    .description = "With FILE it writes the page there, and does not open it.\n",
    .example = ",view run.html",
    .operands = OPERANDS_TEXT,
    .takes_file = true,
    .run = run_view,
};

enum {
  VIEW_DIFF
};

static const Option view_options[] = {
    [VIEW_DIFF] = {"diff", OPTION_PATH, "", .summary = "compare with this earlier recording"},
    {.name = NULL},
};

static Outcome run_view_recording(Vm *vm, const Invocation *invocation) {
  const char *base_path = option_path(vm, &invocation->options, VIEW_DIFF);
  const Profile *profile = load_recording(vm, invocation->words[0]);
  const Profile *base = base_path ? load_recording(vm, base_path) : NULL;
  if (base && run_count(base) != run_count(profile))
    raise_error(vm, ERROR_FILE, VALUE_NULL,
                "the page compares sums, so it needs as many runs on each side, not %zu and %zu",
                run_count(profile), run_count(base));
  if (invocation->output)
    page_save(vm, profile, base, invocation->output);
  else
    open_page(vm, profile, base, as_port(invocation->port));
  return command_done();
}

const Command view_subcommand = {
    .name = "view",
    .usage = "REC [-o PAGE.html] [OPTION...]",
    .summary = "explore a recording as a page in a browser",
    .description =
        "The page is one file that works offline. It holds the program's source text, so\n"
        "only you may read it until you pass it on.\n",
    .example = "sonde view after.sonde --diff before.sonde",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .options = view_options,
    .output = "write the page there, and do not open it",
    .run = run_view_recording,
};
