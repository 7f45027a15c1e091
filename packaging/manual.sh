#!/bin/sh
# Prints the manual page. All that it says of commands and options is the help of the binary that
# is the argument, set in roff; so it follows the tables that the help follows.
set -eu

sonde=$1
version=$("$sonde" --version)
overview=$("$sonde" --help)
repl=$(echo ,help | HOME=/nonexistent "$sonde" -q)

# Help is headings, rows of two columns, and prose. $1 is the macro for headings.
typeset_help() {
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/`/\\(ga/g' | awk -v heading="$1" '
    function text(line) { sub(/^ +/, "", line); print "\\&" line }
    /^$/ { print ".PP"; next }
    /^Usage: / { print "\\fB" substr($0, 8) "\\fR\n.br"; in_usage = 1; next }
    in_usage { text($0); in_usage = 0; next }
    /^[^ ].*:$/ || /^[A-Z][a-z ]*$/ || /^\(.*\): / { sub(/:$/, ""); print heading "\n\\&" $0; next }
    /^    / { print ".br"; text($0); next }
    /^  / {
      row = substr($0, 3)
      gap = index(row "  ", "  ")
      print ".TP\n\\fB" substr(row, 1, gap - 1) "\\fR"
      text(substr(row, gap))
      next
    }
    { text($0) }'
}

cat <<END
.TH SONDE 1 "" "$(echo "$version" | head -n 1)" "User Commands"
.ad l
.nh
.SH NAME
sonde \- a Scheme system that traces and profiles programs
.SH SYNOPSIS
$(echo "$overview" | sed -n '1s/^Usage: //p')
.SH DESCRIPTION
Sonde runs R7RS-small and everyday Guile on an interpreter and, on x86-64, a JIT.
It traces, profiles and debugs the optimised program as it really runs.
REC is a recording, which \fBsonde profile \-o\fR and \fBsonde trace \-o\fR write.
$(echo "$overview" | sed 1,2d | typeset_help .SS)
END

for command in $(echo "$overview" | awk '/^  sonde [a-z]/ { print $2 }'); do
  echo ".SH SONDE $command" | tr '[:lower:]' '[:upper:]'
  "$sonde" "$command" --help | typeset_help .I
done

cat <<END
.SH THE REPL
$(echo "$repl" | typeset_help .SS)
.SH FILES
.TP
.I ~/.sonde
is loaded before the REPL starts.
.TP
.I ~/.sonde_history
keeps what is typed at the REPL.
.SH EXIT STATUS
0 on success, 1 after an error that the program does not handle, 2 for a wrong command line, and 3
for a comparison that fails at \fB\-\-fail\-above\fR; or what the program gives to \fBexit\fR.
.SH SEE ALSO
The full manual and the examples are in \fIshare/doc/sonde\fR, under the prefix that Sonde is
installed in.
END
