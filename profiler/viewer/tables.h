// The profile model as the tables that page/profile.js and page/listings.js read.
#pragma once

#include "profiler/model/profile.h"
#include "profiler/viewer/columns.h"

void write_profile_tables(ColumnWriter *writer, const Profile *profile);

// For each of the base's procedures, its id in `profile`; or a new id, after those, if it has none.
void write_matches(ColumnWriter *writer, const Profile *base, const Profile *profile);

// For a profile of MODE_HEAP. `base` may be null, or of any mode.
void write_census(ColumnWriter *writer, const Profile *profile, const Profile *base);
