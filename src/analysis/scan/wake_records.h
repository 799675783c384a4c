#pragma once

#include "analysis/scan/call_stack.h"
#include "analysis/scan/sample_gaps.h"
#include "analysis/tables/wakeups.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Keeps the parameters with which a thread says whom it wakes, and what it was blocked on.
class WakeRecords {
public:
    WakeRecords(const ScanContext& scan, const RegionCatalog& regions, CallStack& stack,
                SampleGaps& gaps, Column<WakeEvent>& events);

    void on_parameter(const trace::ParameterUnsignedInt& event);

private:
    struct User {
        uint32_t region = WakeEvent::no_user;
        bool is_in_python = false;
    };
    void add_signal(WakeEvent::Kind kind, uint64_t key);
    void add_block(WakeEvent::Kind kind, uint64_t key);
    bool is_in_system_call() const;
    User user_of_semaphore();

    const ScanContext scan_;
    const RegionCatalog& regions_;
    CallStack& stack_;
    SampleGaps& gaps_;
    Column<WakeEvent>& events_;
    std::array<trace::ParameterRef, 4> parameters_;  // In the order of WakeEvent::Kind.
    const uint64_t host_;  // Sets the keys of one host apart from those of another.
    uint64_t latest_collective_ = 0;
    LocalPoint blocked_at_{none<CallId>, 0};
    FlatMap<LocalPathId, User> users_;
    FlatMap<uint64_t, bool> taken_semaphores_;
};

}  // namespace waitscope::analysis
