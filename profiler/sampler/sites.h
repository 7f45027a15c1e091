// Where the objects that are alive were allocated.
//
// The collector follows each object that a profile samples. Such an object may outlive that profile
// and the code that made it, so the VM keeps the stacks of those samples apart, as *sites*.
#pragma once

#include "profiler/sampler/catalog.h"

// The site for each of one profile's contexts, or 0 if that is not yet known. It starts zeroed, and
// its owner frees `items`.
typedef ARRAY(uint32_t) KnownSites;

// For a sample listener's `allocated`, once it has made an Allocation of the sample.
void sites_follow(Catalog *catalog, KnownSites *known, Allocation allocation, size_t overshoot);

// Adds to the catalog's profile an allocation for each followed object that `is_live` accepts.
void sites_add_live(Catalog *catalog, bool (*is_live)(const FollowedObject *object, void *context),
                    void *context);
