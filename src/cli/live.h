#pragma once

#include "base/temporary.h"
#include "report/status.h"
#include "store/store.h"

// Looking at a recording without finishing it.
namespace waitscope::cli {

// Makes an archive in `folder` of what has been recorded so far. Returns false if `trace` is no
// unfinished recording, or has been finished meanwhile.
bool take_snapshot(const Path& trace, std::optional<TemporaryFolder>& folder);

// Of a recording, running or not, or of an archive.
report::Status status_of(const Path& trace, const store::Budget& budget);

// Tells the status on standard error, once each time that nothing has progressed for so long.
[[noreturn]] void watch_for_hangs(const Path& directory, double seconds);

}  // namespace waitscope::cli
