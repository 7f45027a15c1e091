// The table of subcommands, in the order that help lists them.
#include "repl/session/command.h"

const Command *const subcommands[] = {
    &trace_subcommand,  &profile_subcommand, &heap_subcommand,
    &cover_subcommand,  &report_subcommand,  &top_subcommand,
    &stack_subcommand,  &attach_subcommand,  &dap_subcommand,
    &query_subcommand,  &decode_subcommand,  &view_subcommand,
    &export_subcommand, &merge_subcommand,   &scale_subcommand,
    &upload_subcommand, &serve_subcommand,   NULL,
};

const Command *find_subcommand(const char *name) {
  return find_among(subcommands, name);
}
