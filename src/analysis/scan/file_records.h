#pragma once

#include "analysis/scan/call_stack.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Counts the bytes that a location reads and writes, at the call that began the operation.
class FileRecords {
public:
    FileRecords(const ScanContext& scan, CallStack& stack) : scan_(scan), stack_(stack) {}

    void on(const trace::IoOperationBegin& event) {
        open_[event.matching_id] = {stack_.any_path(), trace::IoMode{event.mode}};
    }

    void on(const trace::IoOperationComplete& event) {
        const std::optional<Operation> operation = open_.take(event.matching_id);
        if (operation && operation->mode != trace::IoMode::Flush && event.bytes != UINT64_MAX) {
            scan_.ledger.charge(operation->mode == trace::IoMode::Read ? "io_bytes_read"_metric
                                                                       : "io_bytes_written"_metric,
                                operation->path, event.bytes);
        }
    }

private:
    struct Operation {
        LocalPathId path;
        trace::IoMode mode;
    };

    const ScanContext scan_;
    CallStack& stack_;
    FlatMap<uint64_t, Operation> open_;
};

}  // namespace waitscope::analysis
