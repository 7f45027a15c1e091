#!/bin/sh
# Prints how many lines of each folder ran, from the counters of a build with gcc's --coverage.
# It leaves every source, with a count beside each line, in BUILD/lines.txt.
#
#   tools/lines_run.sh BUILD FOLDER...
set -eu

build=$1
shift
for folder in "$@"; do
  find "$build/$folder" -name '*.gcno' ! -name '*.pb-c.gcno'
done | xargs gcov --stdout --relative-only >"$build/lines.txt"

# A header's line is listed once for each copy of its function, and has run if any copy has.
awk -F: -v build="$build/" '
  function row(name, run, all) { return sprintf("%-22s %6d of %6d %5.1f%%", name, run, all, 100 * run / all) }
  $3 == "Source" && $2 == 0 { file = $4; folder = file; sub(/\/[^\/]*$/, "", folder) }
  $1 ~ /^ *([0-9]+\*?|#####)$/ && index(file, build) != 1 {
    if (!seen[file, $2 + 0]++) { lines[folder]++; all_lines++ }
    if ($1 !~ /#/ && !has_run[file, $2 + 0]++) { ran[folder]++; all_ran++ }
  }
  END {
    for (folder in lines) print row(folder, ran[folder], lines[folder]) | "sort"
    close("sort")
    print row("all", all_ran, all_lines)
  }' "$build/lines.txt"
