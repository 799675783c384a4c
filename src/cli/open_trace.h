#pragma once

#include "base/temporary.h"
#include "exchange/exchange.h"
#include "otf2/archive_reader.h"

namespace waitscope::cli {

// An archive, whatever the user named: a recording is finished first, and other tools' files are
// imported into a temporary folder. So is a running recording, with `is_live`. Functions without
// symbols are named if their debug files are found.
class OpenTrace {
public:
    explicit OpenTrace(const std::vector<Path>& inputs,
                       std::span<const std::string> debug_folders = {}, bool is_live = false);

    // The first rank calls `share` while all others construct theirs like this. An import lies in
    // the first rank's temporary folder, so the others are sent the files that they need of it.
    OpenTrace(const Path& trace, exchange::Exchange& exchange);
    void share(exchange::Exchange& exchange) const;

    const otf2::ArchiveReader& operator*() const { return archive_; }

    // After this, an import has no events to read.
    void remove_import() { imported_.reset(); }

private:
    Path prepare(const std::vector<Path>& inputs, bool is_live);
    otf2::ArchiveReader open_shared(const Path& trace, exchange::Exchange& exchange);

    std::optional<TemporaryFolder> imported_;
    otf2::ArchiveReader archive_;
};

}  // namespace waitscope::cli
