#include "analysis/scan/one_sided_records.h"

#include <fmt/core.h>

namespace waitscope::analysis {

OneSidedRecords::OneSidedRecords(const ScanContext& scan, CallStack& stack,
                                 Column<OneSided>& records)
    : scan_(scan), stack_(stack), records_(records) {}

OneSided* OneSidedRecords::add(Kind kind, trace::WindowRef ref, uint32_t remote,
                               trace::LockType type) {
    const Definitions& definitions = scan_.partition.definitions();
    const trace::WindowId* window = definitions.window_ids.find(ref);
    if (window == nullptr) {
        scan_.problems.note(ProblemKind::UndefinedReference, [&] {
            return fmt::format("window {} on {}", raw(ref), stack_.where());
        });
    }
    if (window == nullptr || !is_mpi(stack_.kind())) {
        return nullptr;
    }
    const ProcessId target = definitions.peer(definitions.windows[*window],
                                              scan_.partition.process_of(scan_.location), remote);
    records_.push_back({kind, type == trace::LockType::Exclusive, *window, none<GroupId>, target,
                        stack_.now(), stack_.here(stack_.mark())});
    return &records_.back();
}

void OneSidedRecords::transfer(trace::WindowRef window, uint32_t remote, uint64_t put,
                               uint64_t got) {
    if (scan_.partition.is_thread(scan_.location) &&
        add(Kind::Transfer, window, remote) != nullptr && scan_.partition.finds_all()) {
        scan_.ledger.charge("bytes_put"_metric, stack_.path(), put);
        scan_.ledger.charge("bytes_get"_metric, stack_.path(), got);
    }
}

void OneSidedRecords::flush(trace::WindowRef window) {
    const bool is_passive =
        !stack_.is_empty() &&
        scan_.calls.paths[stack_.path()].traits.time_metric == "mpi_rma_sync_passive"_metric;
    if (is_passive && stack_.call() == none<CallId>) {
        add(Kind::Flush, window, UINT32_MAX);
    }
}

void OneSidedRecords::on(const trace::RmaGroupSync& event) {
    constexpr std::pair<CallKind, Kind> kinds[] = {{CallKind::WinPost, Kind::Post},
                                                   {CallKind::WinStart, Kind::Start},
                                                   {CallKind::WinComplete, Kind::Complete},
                                                   {CallKind::WinWait, Kind::Wait}};
    const GroupId* group = scan_.partition.definitions().group_ids.find(event.group);
    for (const auto& [call, kind] : kinds) {
        if (call == stack_.kind() && group != nullptr) {
            if (OneSided* record = add(kind, event.window, UINT32_MAX)) {
                record->group = *group;
            }
        }
    }
}

}  // namespace waitscope::analysis
