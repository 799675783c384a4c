#pragma once

#include <string_view>

#include "analysis/result.h"
#include "base/temporary.h"
#include "cli/memory_guard.h"
#include "cli/subcommand.h"
#include "exchange/exchange.h"
#include "launch/record.h"
#include "otf2/archive_reader.h"

// What several subcommands do alike.
namespace waitscope::cli {

// On standard output. A failed write is an Error.
void print(std::string_view text);

// One line on standard error.
void tell(std::string_view message);

void declare_record_options(Arguments& arguments, launch::RecordOptions& options);

inline constexpr const char* report_name = "report.html";

// Records, and tells the user what went wrong. A failure turns a status of 0 into `unusable`.
launch::Recorded record_and_warn(const launch::RecordOptions& options);

// An archive, whatever the user named: a recording is finished first, and other tools' files are
// imported into a temporary folder.
class OpenTrace {
public:
    explicit OpenTrace(const std::vector<Path>& inputs) : archive_(prepare(inputs)) {}
    // An archive that another rank has opened.
    OpenTrace(const Path& trace, const std::vector<uint64_t>& event_bytes)
        : archive_(trace, event_bytes) {}

    const otf2::ArchiveReader& operator*() const { return archive_; }
    bool is_imported() const { return imported_.has_value(); }

private:
    Path prepare(const std::vector<Path>& inputs);

    std::optional<TemporaryFolder> imported_;
    otf2::ArchiveReader archive_;
};

// With a progress bar. With an exchange, only this rank's part of it.
analysis::Result analyze_trace(const OpenTrace& trace, analysis::Options options,
                               MemoryGuard& memory, exchange::Exchange* exchange = nullptr);

// Of a trace or a .cubex file.
analysis::Result load_result(const Path& input, MemoryGuard& memory);

void warn_of_problems(const analysis::Result& result, const std::string& lead = "");

}  // namespace waitscope::cli
