// Opening a file in the user's browser.
#pragma once

#include <stdbool.h>

// Starts the program that $BROWSER names, or on a desktop xdg-open, and leaves it running. Returns
// false if there is none, or if it fails within a moment.
bool open_in_browser(const char *path);
