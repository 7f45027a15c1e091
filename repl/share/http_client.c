// libcurl's callbacks must not raise, so what they gather goes into buffers of a fixed size.
#include "repl/share/http_client.h"

#include "repl/share/shared_library.h"
#include "vm/api/code.h"
#include "vm/api/run.h"
#include "vm/base/version.h"

#include <curl/curl.h>
#include <stdio.h>

#define CURL_FUNCTIONS(X) \
  X(easy_init)            \
  X(easy_setopt)          \
  X(easy_perform)         \
  X(easy_getinfo)         \
  X(easy_escape)          \
  X(easy_strerror)        \
  X(easy_cleanup)         \
  X(slist_append)         \
  X(slist_free_all)       \
  X(url)                  \
  X(url_get)              \
  X(url_set)              \
  X(url_strerror)         \
  X(url_cleanup)          \
  X(free)

static struct {
#define X(name) __typeof__(curl_##name) *name;
  CURL_FUNCTIONS(X)
#undef X
} curl;

enum {
  CONNECT_SECONDS = 30,
  STALL_SECONDS = 60, // A request in which nothing moves for this long fails.

  // More of an answer is kept than is shown, so that a secret which the cut would split is found.
  KEPT_ANSWER_BYTES = 1 << 14,
  SHOWN_ANSWER_BYTES = 1000,

  STATUS_CLASS = 100,
  SUCCESS_CLASS = 2,
  SERVER_ERROR_CLASS = 5,
  STATUS_UNAUTHORIZED = 401,
  STATUS_REQUEST_TIMEOUT = 408,
  STATUS_TOO_MANY_REQUESTS = 429,
};

#define USER_VARIABLE "SONDE_UPLOAD_USER"
#define PASSWORD_VARIABLE "SONDE_UPLOAD_PASSWORD"
#define TOKEN_VARIABLE "SONDE_UPLOAD_TOKEN"

struct HttpClient {
  CURL *transfer; // It keeps its connection from one request to the next.
  CURLU *url;
  char error[CURL_ERROR_SIZE];
  char answer[KEPT_ANSWER_BYTES + 1];
  size_t answer_length;
  char *sent_credentials; // What followed the scheme in the last Authorization header; or null.
};

#define SET(client, option, value) curl.easy_setopt((client)->transfer, CURLOPT_##option, value)

// The address.

// In scratch memory; null if the address has no such part.
static char *url_part(Vm *vm, const HttpClient *client, CURLUPart part) {
  char *text;
  if (curl.url_get(client->url, part, &text, 0) != CURLUE_OK)
    return NULL;
  char *copy = scratch_copy(vm, text);
  curl.free(text);
  return copy;
}

// A message never repeats the text, which may have a password in it.
static void set_url_part(Vm *vm, HttpClient *client, CURLUPart part, const char *text,
                         unsigned flags) {
  CURLUcode code = curl.url_set(client->url, part, text, flags);
  if (code != CURLUE_OK)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "expected a URL such as https://example.org/runs/: %s", curl.url_strerror(code));
}

static void set_url(Vm *vm, HttpClient *client, const char *url) {
  set_url_part(vm, client, CURLUPART_URL, url, 0);
  const char *scheme = url_part(vm, client, CURLUPART_SCHEME);
  if (strcmp(scheme, "http") != 0 && strcmp(scheme, "https") != 0)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, "expected an http or https URL, got %s", scheme);
  if (url_part(vm, client, CURLUPART_USER) || url_part(vm, client, CURLUPART_PASSWORD))
    raise_error(vm, ERROR_GENERAL, VALUE_NULL,
                "other users can read a command line, so the URL may have no user or password; "
                "put them in ~/.netrc, or in " USER_VARIABLE " and " PASSWORD_VARIABLE);
}

static const char *escaped(Vm *vm, const HttpClient *client, const char *text) {
  char *result = curl.easy_escape(client->transfer, text, 0);
  if (!result)
    fatal("libcurl is out of memory");
  const char *copy = scratch_copy(vm, result);
  curl.free(result);
  return copy;
}

bool http_path_is_folder(Vm *vm, const HttpClient *client) {
  const char *path = url_part(vm, client, CURLUPART_PATH);
  return path[strlen(path) - 1] == '/';
}

void http_add_to_path(Vm *vm, HttpClient *client, const char *name) {
  const char *path =
      scratch_printf(vm, "%s%s%s", url_part(vm, client, CURLUPART_PATH),
                     http_path_is_folder(vm, client) ? "" : "/", escaped(vm, client, name));
  set_url_part(vm, client, CURLUPART_PATH, path, 0);
}

void http_add_to_query(Vm *vm, HttpClient *client, const char *key, const char *value) {
  set_url_part(vm, client, CURLUPART_QUERY,
               scratch_printf(vm, "%s=%s", key, escaped(vm, client, value)), CURLU_APPENDQUERY);
}

const char *http_public_url(Vm *vm, const HttpClient *client) {
  char *url = url_part(vm, client, CURLUPART_URL);
  url[strcspn(url, "?#")] = '\0';
  return url;
}

// Credentials.

// Null if it is unset or empty.
static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

static void choose_credentials(Vm *vm, HttpClient *client) {
  const char *token = variable(TOKEN_VARIABLE);
  const char *user = variable(USER_VARIABLE);
  const char *password = variable(PASSWORD_VARIABLE);
  if (token && token[strcspn(token, "\r\n")])
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, TOKEN_VARIABLE " has a line break in it");
  if (!token && password && !user)
    raise_error(vm, ERROR_GENERAL, VALUE_NULL, PASSWORD_VARIABLE " needs " USER_VARIABLE);
  if (token) {
    SET(client, HTTPAUTH, CURLAUTH_BEARER);
    SET(client, XOAUTH2_BEARER, token);
  } else if (password) {
    SET(client, USERNAME, user);
    SET(client, PASSWORD, password);
  } else {
    SET(client, USERNAME, user); // It chooses among the logins that ~/.netrc has for the host.
    SET(client, NETRC, (long)CURL_NETRC_OPTIONAL);
  }
}

// libcurl tells only its debugging callback what it has sent, such as a login from ~/.netrc.
static int note_credentials(UNUSED CURL *transfer, curl_infotype kind, char *bytes, size_t length,
                            void *context) {
  static const char header[] = "\r\nAuthorization: ";
  HttpClient *client = context;
  const char *line =
      kind == CURLINFO_HEADER_OUT ? memmem(bytes, length, header, strlen(header)) : NULL;
  if (line) {
    free(client->sent_credentials);
    char *rest = must_printf("%.*s", (int)(bytes + length - line), line);
    if (sscanf(rest, " Authorization: %*s %ms", &client->sent_credentials) != 1)
      client->sent_credentials = NULL;
    free(rest);
  }
  return 0;
}

// `secret` may be null.
static void blot_out(char *text, const char *secret) {
  for (size_t length = secret ? strlen(secret) : 0; secret && (text = strstr(text, secret));
       text += length)
    memset(text, '*', length);
}

// Answers.

static size_t keep_answer(char *bytes, UNUSED size_t one, size_t length, void *context) {
  HttpClient *client = context;
  size_t room = KEPT_ANSWER_BYTES - client->answer_length;
  size_t kept = length < room ? length : room;
  memcpy(client->answer + client->answer_length, bytes, kept);
  client->answer_length += kept;
  return length;
}

// The start of the answer as one line, in scratch memory. A server may repeat what it was sent.
static const char *servers_words(Vm *vm, HttpClient *client) {
  client->answer[client->answer_length] = '\0';
  blot_out(client->answer, client->sent_credentials);
  blot_out(client->answer, variable(PASSWORD_VARIABLE));
  Sink line = scratch_sink(vm);
  char *rest = client->answer;
  for (const char *word; (word = strtok_r(rest, " \t\r\n", &rest));)
    sink_printf(&line, "%s%s", line.length > 0 ? " " : ": ", word);
  if (line.length > SHOWN_ANSWER_BYTES) {
    line.length = SHOWN_ANSWER_BYTES;
    sink_put(&line, "...");
  }
  return safe_text(vm, sink_text(&line));
}

static HttpReply reply_of_status(Vm *vm, HttpClient *client, long status) {
  if (status / STATUS_CLASS == SUCCESS_CLASS)
    return (HttpReply){.status = status};
  bool lacks_credentials = status == STATUS_UNAUTHORIZED && !client->sent_credentials;
  return (HttpReply){
      status,
      scratch_printf(vm, "%s answered %ld%s%s", http_public_url(vm, client), status,
                     servers_words(vm, client),
                     lacks_credentials ? "; see sonde upload --help for credentials" : ""),
      status / STATUS_CLASS == SERVER_ERROR_CLASS || status == STATUS_REQUEST_TIMEOUT ||
          status == STATUS_TOO_MANY_REQUESTS};
}

static HttpReply reply_of_failure(Vm *vm, const HttpClient *client, CURLcode code) {
  const char *reason = *client->error ? client->error : curl.easy_strerror(code);
  return (HttpReply){.fault = scratch_printf(vm, "cannot send to %s: %s",
                                             http_public_url(vm, client), safe_text(vm, reason)),
                     .may_pass = code != CURLE_PEER_FAILED_VERIFICATION &&
                                 code != CURLE_SSL_CACERT_BADFILE};
}

// Requests.

static int stop_if_interrupted(void *context, UNUSED curl_off_t to_receive,
                               UNUSED curl_off_t received, UNUSED curl_off_t to_send,
                               UNUSED curl_off_t sent) {
  const Vm *vm = context;
  return vm->requests & REQUEST_INTERRUPT ? 1 : 0;
}

HttpReply http_send(Vm *vm, HttpClient *client, const char *method, const char *content_type,
                    const Port *body) {
  ASSERT(body->descriptor == NO_DESCRIPTOR);
  struct curl_slist *headers =
      curl.slist_append(NULL, scratch_printf(vm, "Content-Type: %s", content_type));
  SET(client, HTTPHEADER, headers);
  SET(client, CUSTOMREQUEST, method);
  SET(client, POSTFIELDSIZE_LARGE, (curl_off_t)body->end);
  SET(client, POSTFIELDS, body->buffer);
  client->answer_length = 0;
  CURLcode code = curl.easy_perform(client->transfer);
  curl.slist_free_all(headers);
  check_interrupt(vm);

  // A server that refuses may hang up before all is sent, and its answer still tells the most.
  long status = 0;
  curl.easy_getinfo(client->transfer, CURLINFO_RESPONSE_CODE, &status);
  return code == CURLE_OK || status / STATUS_CLASS > SUCCESS_CLASS
             ? reply_of_status(vm, client, status)
             : reply_of_failure(vm, client, code);
}

// Opening and closing.

static void load_curl(Vm *vm) {
  static const SharedLibrary library = {"libcurl.so.4", "libcurl4"};
#define X(name) curl.name = shared_function(vm, &library, "curl_" #name);
  CURL_FUNCTIONS(X)
#undef X
}

static void close_client(UNUSED Vm *vm, void *state) {
  HttpClient *client = state;
  curl.easy_cleanup(client->transfer);
  curl.url_cleanup(client->url);
  free(client->sent_credentials);
}

HttpClient *http_client_open(Vm *vm, const char *url, const char *authorities) {
  static const ExtensionClass class = {sizeof(HttpClient), close_client};
  load_curl(vm);
  HttpClient *client = vm_extension(vm, &class);
  ASSERT(!client->transfer);
  client->transfer = curl.easy_init();
  client->url = curl.url();
  if (!client->transfer || !client->url)
    fatal("libcurl would not start");
  set_url(vm, client, url);
  choose_credentials(vm, client);
  if (authorities) {
    SET(client, CAINFO, authorities);
    SET(client, CAPATH, NULL);
  }
  SET(client, CURLU, client->url);
  SET(client, USERAGENT, "sonde/" SONDE_VERSION);
  SET(client, CONNECTTIMEOUT, (long)CONNECT_SECONDS);
  SET(client, LOW_SPEED_LIMIT, 1L);
  SET(client, LOW_SPEED_TIME, (long)STALL_SECONDS);
  SET(client, ERRORBUFFER, client->error);
  SET(client, WRITEFUNCTION, keep_answer);
  SET(client, WRITEDATA, client);
  SET(client, VERBOSE, 1L);
  SET(client, DEBUGFUNCTION, note_credentials);
  SET(client, DEBUGDATA, client);
  SET(client, NOPROGRESS, 0L);
  SET(client, XFERINFOFUNCTION, stop_if_interrupted);
  SET(client, XFERINFODATA, vm);
  return client;
}
