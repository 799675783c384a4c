#pragma once

#include "analysis/ledger.h"
#include "analysis/tables/calls.h"
#include "analysis/tables/locations.h"

namespace waitscope::analysis {

// Charges by a location's own call paths, which have no common numbers until all are scanned.
using LocalLedger = BasicLedger<LocalPathId>;

// The location that is being scanned, and those of its rows that every part of the scanner adds to.
struct ScanContext {
    const Partition& partition;
    LocationId location;
    CallTable& calls;
    LocationFacts& facts;
    LocalLedger& ledger;
    trace::Problems& problems;
};

}  // namespace waitscope::analysis
