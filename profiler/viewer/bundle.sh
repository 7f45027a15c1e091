#!/bin/sh
# Prints the part of the page that is the same for every profile; page.c adds the data.
#
# The modules stay modules: an import map gives each name, viewer/NAME.js, its text as a data URL.
# The policy allows no request of any kind, and no way of turning a string into markup.
set -eu
cd "$(dirname "$0")/page"

policy="default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'"
policy="$policy; img-src data:; base-uri 'none'; form-action 'none'"
policy="$policy; require-trusted-types-for 'script'; trusted-types 'none'"

cat <<END
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="$policy">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sonde</title>
<link rel="icon" href="data:image/svg+xml;base64,$(base64 -w0 icon.svg)">
<style>
$(cat theme.css widgets.css views.css layout.css)
</style>
<script type="importmap">{"imports": {
END
separator=''
for module in *.js; do
  text=$({ cat "$module" && echo "//# sourceURL=viewer/$module"; } | base64 -w0)
  printf '%s"viewer/%s": "data:text/javascript;charset=utf-8;base64,%s"\n' \
    "$separator" "$module" "$text"
  separator=,
done
cat <<END
}}</script>
<script type="module">import "viewer/main.js";</script>
<body>
<p class="empty">Reading the profile… This page needs JavaScript.</p>
END
