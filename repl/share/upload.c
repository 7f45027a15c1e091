// `sonde upload`.
#include "profiler/viewer/page.h"
#include "repl/commands/recording.h"
#include "repl/session/option.h"
#include "repl/share/pyroscope.h"
#include "vm/api/code.h"

enum {
  USUAL_INTERVAL = 10, // In seconds, like the next.
  LONGEST_INTERVAL = 3600,
  USUAL_RETRIES = 6,
};

enum {
  UPLOAD_TO,
  UPLOAD_CACERT,
  UPLOAD_PYROSCOPE, // The rest apply only with this one.
  UPLOAD_NAME,
  UPLOAD_FOLLOW,
  UPLOAD_INTERVAL,
  UPLOAD_RETRIES,
};

static const Option upload_options[] = {
    [UPLOAD_TO] = {"to", OPTION_TEXT, "URL",
                   .summary = "put the page there, and print its address"},
    [UPLOAD_CACERT] = {"cacert", OPTION_PATH, "",
                       .summary = "trust these certificates, and not the system's"},
    [UPLOAD_PYROSCOPE] = {"pyroscope", OPTION_TEXT, "URL",
                          .summary = "send the samples to this Pyroscope server"},
    [UPLOAD_NAME] = {"name", OPTION_TEXT, "APP",
                     .summary = "their application, with any {label=value,...}"},
    [UPLOAD_FOLLOW] = {"follow?", OPTION_BOOLEAN, "#t",
                       .summary = "go on sending as the recording grows"},
    [UPLOAD_INTERVAL] = {"interval", OPTION_INTEGER, "60", "seconds of the run in a profile (10)",
                         .minimum = 1, .maximum = LONGEST_INTERVAL},
    [UPLOAD_RETRIES] = {"retries", OPTION_INTEGER, "3",
                        "once the run is over (6 with --follow, or 0)", .minimum = 0,
                        .maximum = FIXNUM_MAX},
    {.name = NULL},
};

static void check_options(Vm *vm, const OptionValues *options) {
  bool is_push = option_given(options, UPLOAD_PYROSCOPE);
  if (is_push == option_given(options, UPLOAD_TO))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "upload needs either --to URL or --pyroscope URL");
  if (is_push && !option_given(options, UPLOAD_NAME))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "--pyroscope needs --name APP");
  for (size_t i = UPLOAD_NAME; !is_push && upload_options[i].name; i++)
    if (option_given(options, i))
      raise_error(vm, ERROR_GENERAL, VALUE_NULL, "--%s applies to --pyroscope, and not to --to",
                  option_flag(vm, &upload_options[i]));
}

// For runs/monday.sonde, monday.html.
static const char *page_name(Vm *vm, const char *path) {
  const char *name = basename(path);
  const char *dot = strrchr(name, '.');
  size_t length = dot && strcmp(dot, RECORDING_SUFFIX) == 0 ? (size_t)(dot - name) : strlen(name);
  return scratch_printf(vm, "%.*s.html", (int)length, name);
}

static void put_page(Vm *vm, HttpClient *client, const char *path, Port *port) {
  if (http_path_is_folder(vm, client))
    http_add_to_path(vm, client, page_name(vm, path));
  const Profile *profile = load_recording(vm, path);
  Port *page = as_port(open_memory_output(vm, PORT_TEXTUAL));
  page_write(vm, profile, page);
  HttpReply reply = http_send(vm, client, "PUT", "text/html; charset=utf-8", page);
  if (reply.fault)
    raise_error(vm, ERROR_FILE, VALUE_NULL, "%s", reply.fault);
  port_printf(vm, port, "%s\n", safe_text(vm, http_public_url(vm, client)));
}

static PushRequest push_request(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  bool follows = option_boolean(options, UPLOAD_FOLLOW, false);
  return (PushRequest){
      invocation->words[0], option_path(vm, options, UPLOAD_NAME),
      option_integer(options, UPLOAD_INTERVAL, USUAL_INTERVAL) * NANOSECONDS_PER_SECOND, follows,
      option_integer(options, UPLOAD_RETRIES, follows ? USUAL_RETRIES : 0)};
}

static Outcome run_upload(Vm *vm, const Invocation *invocation) {
  const OptionValues *options = &invocation->options;
  check_options(vm, options);
  bool is_push = option_given(options, UPLOAD_PYROSCOPE);
  HttpClient *client =
      http_client_open(vm, option_path(vm, options, is_push ? UPLOAD_PYROSCOPE : UPLOAD_TO),
                       option_path(vm, options, UPLOAD_CACERT));
  if (is_push)
    push_to_pyroscope(vm, client, push_request(vm, invocation), as_port(invocation->port));
  else
    put_page(vm, client, invocation->words[0], as_port(invocation->port));
  return command_done();
}

const Command upload_subcommand = {
    .name = "upload",
    .usage = "REC (--to URL | --pyroscope URL --name APP) [OPTION...]",
    .summary = "send a recording's page or samples to a server",
    .description =
        "The page goes by HTTP PUT, and holds the program's source text. A URL that ends\n"
        "in a slash is a folder, in which the page takes the recording's name.\n"
        "Credentials come from SONDE_UPLOAD_TOKEN, or else from SONDE_UPLOAD_USER and\n"
        "SONDE_UPLOAD_PASSWORD, or else from ~/.netrc.\n",
    .example = "sonde upload run.sonde --to https://example.org/runs/",
    .operands = OPERANDS_RECORDING,
    .minimum = 1,
    .maximum = 1,
    .options = upload_options,
    .run = run_upload,
};
