// Clocks, sleeping and dates: (scheme time), and what Guile adds to it.
#include "vm/base/clock.h"
#include "vm/builtins/data/sequence.h"
#include "vm/builtins/guile/locales.h"
#include "vm/builtins/system/calls.h"
#include "vm/exec/process/wait.h"
#include "vm/io/port.h"
#include "vm/object/scratch_text.h"

#include <errno.h>
#include <limits.h>
#include <sys/resource.h>

enum {
  MICROSECONDS_PER_SECOND = 1000000
};

static struct timespec read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now;
}

BUILTIN(current_second, "current-second", 0, 0, "", "Seconds since 1970, by the system's clock.") {
  struct timespec now = read_clock(CLOCK_REALTIME);
  return make_flonum(vm, (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS_PER_SECOND);
}

// A fixnum of nanoseconds lasts for 36 years from the machine's start.
BUILTIN(current_jiffy, "current-jiffy", 0, 0, "", "Nanoseconds on a clock that never goes back.") {
  return make_fixnum((int64_t)clock_nanoseconds(CLOCK_MONOTONIC));
}

BUILTIN(jiffies_per_second, "jiffies-per-second", 0, 0, "", "The rate of current-jiffy.") {
  return make_fixnum(NANOSECONDS_PER_SECOND);
}

BUILTIN(run_time, "get-internal-run-time", 0, 0, "", "Nanoseconds of CPU time used so far.") {
  return make_fixnum((int64_t)clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID));
}

static Value nanoseconds_of(struct timeval time) {
  return make_fixnum((time.tv_sec * MICROSECONDS_PER_SECOND + time.tv_usec) *
                     NANOSECONDS_PER_MICROSECOND);
}

BUILTIN(times, "times", 0, 0, "",
        "Nanoseconds of real, user and system time, and then of its children's, as a vector.") {
  struct rusage own;
  struct rusage children;
  getrusage(RUSAGE_SELF, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return VECTOR(vm, make_fixnum((int64_t)clock_nanoseconds(CLOCK_MONOTONIC)),
                nanoseconds_of(own.ru_utime), nanoseconds_of(own.ru_stime),
                nanoseconds_of(children.ru_utime), nanoseconds_of(children.ru_stime));
}

BUILTIN(time_of_day, "gettimeofday", 0, 0, "", "A pair of seconds since 1970 and microseconds.") {
  struct timespec now = read_clock(CLOCK_REALTIME);
  return cons(vm, make_fixnum(now.tv_sec), make_fixnum(now.tv_nsec / NANOSECONDS_PER_MICROSECOND));
}

BUILTIN(usleep, "usleep", 1, 1, "microseconds",
        "Waits that long, or until an async comes, and returns how many were left.") {
  const uint64_t longest = FIXNUM_MAX / NANOSECONDS_PER_MICROSECOND;
  uint64_t microseconds = count_argument(vm, argv, 0);
  uint64_t deadline = deadline_after(vm, (microseconds < longest ? microseconds : longest) *
                                             NANOSECONDS_PER_MICROSECOND);
  ports_flush_urgent(vm);
  wait_for_events(vm, NULL, 0, deadline);
  uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
  return make_fixnum(now < deadline ? (int64_t)(deadline - now) / NANOSECONDS_PER_MICROSECOND : 0);
}

// Dates. Guile's broken-down time is a vector: these fields, seconds west of UTC, and the zone.

static const size_t time_fields[] = {
    offsetof(struct tm, tm_sec),  offsetof(struct tm, tm_min),  offsetof(struct tm, tm_hour),
    offsetof(struct tm, tm_mday), offsetof(struct tm, tm_mon),  offsetof(struct tm, tm_year),
    offsetof(struct tm, tm_wday), offsetof(struct tm, tm_yday), offsetof(struct tm, tm_isdst),
};

enum {
  TIME_OFFSET = COUNT_OF(time_fields),
  TIME_ZONE,
  TIME_LENGTH,
  FIRST_TEXT_BYTES = 256,
};

static Value date_to_vector(Vm *vm, const struct tm *date) {
  Value vector = make_vector(vm, TIME_LENGTH, VALUE_FALSE);
  Value *items = as_vector(vector)->items;
  for (size_t i = 0; i < COUNT_OF(time_fields); i++)
    items[i] = make_fixnum(*(const int *)((const char *)date + time_fields[i]));
  items[TIME_OFFSET] = make_fixnum(-date->tm_gmtoff);
  items[TIME_ZONE] = date->tm_zone ? string_from_c(vm, date->tm_zone) : VALUE_FALSE;
  return vector;
}

static Value break_down(Vm *vm, const Value *argv,
                        struct tm *(*convert)(const time_t *, struct tm *)) {
  time_t seconds = range_argument(vm, argv, 0, FIXNUM_MIN, FIXNUM_MAX);
  struct tm date;
  tzset();
  if (!convert(&seconds, &date))
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[0]), "the year is too large at the time");
  return date_to_vector(vm, &date);
}

BUILTIN(tzset, "tzset", 0, 0, "", "Takes the time zone from the variable TZ again.") {
  tzset();
  return VALUE_UNSPECIFIED;
}

BUILTIN(localtime, "%time:localtime", 1, 1, "seconds", "The local date and time, for strftime.") {
  return break_down(vm, argv, localtime_r);
}

BUILTIN(gmtime, "gmtime", 1, 1, "seconds", "The date and time in UTC, for strftime.") {
  return break_down(vm, argv, gmtime_r);
}

static bool is_broken_down_time(Value value) {
  if (!is_vector(value) || object_length(value) != TIME_LENGTH)
    return false;
  const Value *items = as_vector(value)->items;
  for (size_t i = 0; i < TIME_ZONE; i++) {
    if (!is_fixnum(items[i]) || llabs(fixnum_value(items[i])) > INT_MAX)
      return false;
  }
  return is_string(items[TIME_ZONE]) || items[TIME_ZONE] == VALUE_FALSE;
}

static struct tm date_argument(Vm *vm, const Value *argv, size_t index) {
  Value time =
      checked_argument(vm, argv, index, is_broken_down_time, "a time from localtime or gmtime");
  const Value *items = as_vector(time)->items;
  Value zone = items[TIME_ZONE];
  struct tm date = {.tm_gmtoff = -fixnum_value(items[TIME_OFFSET]),
                    .tm_zone = is_string(zone) ? string_to_utf8(vm, zone, NULL) : NULL};
  for (size_t i = 0; i < COUNT_OF(time_fields); i++)
    *(int *)((char *)&date + time_fields[i]) = (int)fixnum_value(items[i]);
  return date;
}

BUILTIN(mktime, "%time:mktime", 1, 1, "time",
        "A pair of seconds since 1970 and the time, normalised.") {
  struct tm date = date_argument(vm, argv, 0);
  date.tm_wday = -1; // It is set only on success.
  time_t seconds = mktime(&date);
  if (date.tm_wday < 0)
    raise_error(vm, ERROR_OUT_OF_RANGE, LIST(vm, argv[0]), "the year is too large in");
  return cons(vm, make_fixnum(seconds), date_to_vector(vm, &date));
}

BUILTIN(strptime, "%time:strptime", 3, 3, "format text locale",
        "A pair of the time that C's strptime reads, and how many characters it took.") {
  const char *format = c_string_argument(vm, argv, 0);
  const char *text = c_string_argument(vm, argv, 1);
  struct tm date = {.tm_isdst = -1};
  const char *rest = strptime_l(text, format, &date, locale_argument(vm, argv, 2));
  if (!rest)
    raise_file_error(vm, "find a time of that format in", text, EINVAL);
  size_t taken = object_length(string_from_utf8(vm, text, (size_t)(rest - text)));
  date.tm_zone = NULL;
  return cons(vm, date_to_vector(vm, &date), make_fixnum((int64_t)taken));
}

BUILTIN(strftime, "%time:strftime", 3, 3, "format time locale",
        "The time as text, as C's strftime makes it.") {
  // With a space in front, a length of 0 can only mean that the text did not fit.
  const char *format = scratch_printf(vm, " %s", c_string_argument(vm, argv, 0));
  struct tm date = date_argument(vm, argv, 1);
  for (size_t size = FIRST_TEXT_BYTES;; size *= 2) {
    char *text = SCRATCH(vm, char, size);
    size_t length = strftime_l(text, size, format, &date, locale_argument(vm, argv, 2));
    if (length > 0)
      return string_from_utf8(vm, text + 1, length - 1);
  }
}
