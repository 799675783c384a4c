#pragma once

#include "analysis/scan/call_stack.h"
#include "trace/events.h"

namespace waitscope::analysis {

// Keeps a location's one-sided operations.
class OneSidedRecords {
    using Kind = OneSided::Kind;

public:
    OneSidedRecords(const ScanContext& scan, CallStack& stack, Column<OneSided>& records);

    void on(const trace::RmaPut& event) { transfer(event.window, event.remote, event.bytes, 0); }
    void on(const trace::RmaGet& event) { transfer(event.window, event.remote, 0, event.bytes); }
    void on(const trace::RmaAtomic& event) {
        transfer(event.window, event.remote, event.bytes_sent, event.bytes_received);
    }
    void on(const trace::RmaGroupSync& event);
    void on(const trace::RmaRequestLock& event) {
        add(Kind::Lock, event.window, event.remote, event.type);
    }
    void on(const trace::RmaAcquireLock& event) {
        add(Kind::Lock, event.window, event.remote, event.type);
    }
    void on(const trace::RmaReleaseLock& event) { add(Kind::Unlock, event.window, event.remote); }
    void on(const trace::RmaOpCompleteRemote& event) { flush(event.window); }
    void on(const trace::RmaOpCompleteNonBlocking& event) { flush(event.window); }

private:
    // Null outside MPI calls, and for windows that are not defined.
    OneSided* add(Kind kind, trace::WindowRef window, uint32_t remote,
                  trace::LockType type = trace::LockType::Shared);
    void transfer(trace::WindowRef window, uint32_t remote, uint64_t put, uint64_t got);
    void flush(trace::WindowRef window);

    const ScanContext scan_;
    CallStack& stack_;
    Column<OneSided>& records_;
};

}  // namespace waitscope::analysis
