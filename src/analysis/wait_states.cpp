#include "analysis/wait_states.h"

#include "analysis/match/collectives.h"
#include "analysis/match/launches.h"
#include "analysis/match/locks.h"
#include "analysis/match/messages.h"
#include "analysis/match/wakeups.h"
#include "analysis/patterns/collective_waits.h"
#include "analysis/patterns/devices.h"
#include "analysis/patterns/merge.h"
#include "analysis/patterns/message_waits.h"
#include "analysis/patterns/one_sided.h"
#include "analysis/patterns/threads.h"
#include "analysis/patterns/wakeup_waits.h"
#include "analysis/scan/services.h"

namespace waitscope::analysis {
namespace {

// What the searches for each pattern have found, before it is merged.
using Found = std::vector<WaitTables>;

Wakeups no_wakeups(const Partition& partition) {
    return {Table<Wakeup>(partition), Table<GlooMember>(partition), Table<WakeEvent>(partition)};
}

void search_mpi(const Partition& partition, const Scan& scan, const Messages& messages,
                const Members& members, Ledgers& ledgers, ProblemTable& problems, Found& found) {
    MessageWaits of_messages = find_message_waits(
        {partition, scan.calls, scan.point_to_point, messages}, ledgers, problems);
    CollectiveWaits of_collectives =
        find_collective_waits(partition, scan.calls, scan.collectives, members.rows, ledgers);
    std::vector<Table<ReadyRequest>> requests;
    requests.push_back(std::move(of_messages.requests));
    requests.push_back(std::move(of_collectives.requests));
    found.push_back(find_request_waits(partition, scan.calls, scan.point_to_point.polls,
                                       of_messages.late_senders.waits, std::move(requests),
                                       ledgers));
    if (partition.finds_all() && !partition.definitions().windows.empty()) {
        const Epochs epochs = match_epochs(partition, scan.calls, scan.one_sided);
        found.push_back(find_active_target_waits(partition, scan.calls, epochs,
                                                 of_collectives.blocking.waits, ledgers));
        found.push_back(find_passive_target_waits(partition, scan.calls, epochs));
    }
    found.push_back(std::move(of_messages.late_senders));
    found.push_back(std::move(of_collectives.blocking));
}

void search_threads(const Partition& partition, const Scan& scan, const Table<HandOver>& hand_overs,
                    ProblemTable& problems, Found& found) {
    if (has_rows(scan.threads.teams)) {
        found.push_back(find_barrier_waits(partition, scan.calls, scan.threads.teams, problems));
    }
    if (has_rows(hand_overs)) {
        found.push_back(find_lock_waits(partition, scan.calls, hand_overs));
    }
    if (has_rows(scan.threads.lives) && partition.finds_all()) {
        found.push_back(find_join_waits(partition, scan.calls, scan.threads.lives));
    }
}

// Returns the calls, in which the streams' first gaps have their lengths.
Calls search_devices(const Partition& partition, const Locations& locations, Calls calls,
                     const DeviceTables& devices, const Launches& launches, ProblemTable& problems,
                     Found& found) {
    StreamGaps gaps = find_stream_gaps(partition, locations, calls, devices, launches);
    found.push_back(find_host_waits(partition, calls, devices, launches, gaps.holders));
    found.push_back(find_thread_beginnings(partition, locations, devices, launches));
    found.push_back(find_kernel_waits(partition, calls, devices.work, problems));
    found.push_back(std::move(gaps.waits));
    return with_first_gaps(partition, std::move(calls), devices, gaps);
}

}  // namespace

WaitStates find_wait_states(const Partition& partition, const otf2::ArchiveReader& archive,
                            const RegionCatalog& regions, const TimeMaps& corrections,
                            Ledgers& ledgers, ProblemTable& problems) {
    Scan scan = scan_events(partition, archive, regions, corrections, ledgers, problems);
    find_services(partition, scan);
    Messages messages =
        match_messages(partition, scan.locations, scan.calls, scan.point_to_point, problems);
    Members members = match_collectives(partition, scan.calls, scan.collectives, problems);
    Table<HandOver> hand_overs = match_locks(partition, scan.threads.locks);
    const bool has_wakeups = has_rows_anywhere(partition, scan.wake_events);
    Wakeups wakeups =
        has_wakeups ? match_wakeups(partition, scan.wake_events) : no_wakeups(partition);
    const bool has_devices =
        partition.exchange().sum(
            has_rows(scan.devices.calls) || has_rows(scan.devices.work) ? 1 : 0) > 0;
    const bool follows_devices = has_devices && partition.finds_all() && !partition.is_summary();
    Launches launches =
        follows_devices ? match_launches(partition, scan.devices, problems) : Launches(partition);
    partition.report_progress(0.7);

    Found found;
    found.emplace_back(partition).dependencies =
        std::exchange(scan.origins, Table<Dependency>(partition));
    search_mpi(partition, scan, messages, members, ledgers, problems, found);
    search_threads(partition, scan, hand_overs, problems, found);
    if (has_wakeups && partition.finds_all()) {
        found.push_back(find_wakeup_waits(partition, scan, wakeups.rows));
        found.push_back(find_gloo_waits(partition, scan.calls, wakeups.gloo_members));
    }
    if (follows_devices) {
        scan.calls = search_devices(partition, scan.locations, std::move(scan.calls), scan.devices,
                                    launches, problems, found);
    }
    WaitTables waits =
        merge_waits(partition, scan.locations, scan.calls, std::move(found), ledgers);
    partition.report_progress(0.8);
    return {std::move(scan),    std::move(messages), std::move(members), std::move(hand_overs),
            std::move(wakeups), std::move(launches), std::move(waits),   follows_devices};
}

}  // namespace waitscope::analysis
