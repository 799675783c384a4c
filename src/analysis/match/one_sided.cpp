#include "analysis/match/one_sided.h"

#include <algorithm>
#include <set>

#include "analysis/match/dependencies.h"
#include "analysis/match/epochs.h"

namespace waitscope::analysis {
namespace {

using Kind = OneSided::Kind;
using Notice = EpochNotice;

// A lock epoch, and the conflicting one that ended before it.
struct Conflict {
    Notice earlier;
    ProcessId target;
    size_t first_record;
    size_t last_record;
};

void add_wait(Partition& partition, const OneSided& record, MetricId metric, Ticks until,
              const Notice& cause) {
    const Call& call = partition.call_at(record.place);
    const Ticks duration = std::min(until, call.leave) - call.enter;
    if (duration > 0) {
        partition[record.place.location].add_wait(
            pair_wait(metric, duration, record.place.point, call.leave, cause.place, cause.leave));
    }
}

// Goes through one process's records with the notices that others have sent it.
class ActiveTarget {
public:
    ActiveTarget(Partition& partition, ProcessId process, std::span<const Notice> notices)
        : partition_(partition), notices_(notices) {
        for (const LocationId thread : partition.locations_of(process)) {
            for (const Wait& wait : partition[thread].waits) {
                if (wait.metric == "mpi_rma_wait_at_fence"_metric) {
                    fence_waits_[{thread, wait.point.call}] = wait.duration;
                }
            }
        }
    }

    void add(const OneSided& record) {
        Window& window = windows_[record.window];
        if (record.kind == Kind::Start) {
            window.epoch = {record};
        } else if (record.kind == Kind::Transfer) {
            window.epoch.push_back(record);
        } else if (record.kind == Kind::Unlock) {
            window.epoch.clear();
        } else if (record.kind == Kind::Fence) {
            fence(record, window);
        } else if (record.kind == Kind::Complete && record.group != none<GroupId>) {
            complete(record, window);
        } else if (record.kind == Kind::Wait && record.group != none<GroupId>) {
            wait(record, window);
        }
    }

private:
    struct Window {
        uint32_t fences = 0;
        std::vector<OneSided> epoch;  // Its start, if any, and its transfers.
        std::map<ProcessId, uint32_t> posts_used;
        std::map<ProcessId, uint32_t> completes_used;
    };

    std::span<const Notice> from(Notice::Kind kind, trace::WindowId window, uint32_t sequence,
                                 ProcessId first) const {
        const auto key = std::tuple(kind, window, sequence, first);
        return {std::partition_point(notices_.begin(), notices_.end(),
                                     [&](const Notice& notice) { return notice.key() < key; }),
                notices_.end()};
    }

    // The next notice from each member of the record's group.
    std::vector<Notice> from_group(Notice::Kind kind, const OneSided& record,
                                   std::map<ProcessId, uint32_t>& used) const {
        const trace::Group& group = partition_.definitions().groups[record.group];
        std::vector<Notice> found;
        for (uint32_t rank = 0; rank < group.size(); ++rank) {
            const ProcessId peer = group.process(rank);
            const uint32_t sequence = used[peer]++;
            const std::span<const Notice> rest = from(kind, record.window, sequence, peer);
            if (!rest.empty() &&
                rest.front().key() == std::tuple(kind, record.window, sequence, peer)) {
                found.push_back(rest.front());
            }
        }
        return found;
    }

    static const Notice& latest(const std::vector<Notice>& notices) {
        return *std::max_element(
            notices.begin(), notices.end(),
            [](const Notice& a, const Notice& b) { return a.enter < b.enter; });
    }

    static std::set<ProcessId> targets_of(const Window& window) {
        std::set<ProcessId> targets;
        for (const OneSided& record : window.epoch) {
            targets.insert(record.target);
        }
        targets.erase(none<ProcessId>);
        return targets;
    }

    void charge(const OneSided& record, MetricId metric, Ticks amount) const {
        partition_[record.place.location].charge(metric, record.place.point,
                                                 std::max<Ticks>(0, amount));
    }

    void count_partners(const OneSided& record, GroupId group, size_t needed) const {
        const Ticks partners =
            group == none<GroupId> ? 1 : partition_.definitions().groups[group].size();
        charge(record, "mpi_rma_pairsync_count"_metric, partners);
        charge(record, "mpi_rma_pairsync_unneeded_count"_metric,
               partners - static_cast<Ticks>(needed));
    }

    void fence(const OneSided& record, Window& window) {
        const Call& call = partition_.call_at(record.place);
        std::set<ProcessId> partners = targets_of(window);
        Ticks last_transfer = call.enter;
        for (const Notice& notice :
             from(Notice::Kind::Fence, record.window, window.fences, ProcessId{})) {
            if (notice.key() !=
                std::tuple(Notice::Kind::Fence, record.window, window.fences, notice.from)) {
                break;
            }
            partners.insert(notice.from);
            last_transfer = std::max(last_transfer, notice.last_transfer.value_or(call.enter));
        }
        const Ticks waited = fence_waits_[{record.place.location, record.place.point.call}];
        charge(record, "mpi_rma_early_fence"_metric, std::min(waited, last_transfer - call.enter));
        const Definitions& definitions = partition_.definitions();
        count_partners(record, definitions.comms[definitions.windows[record.window]].group,
                       partners.size());
        ++window.fences;
        window.epoch.clear();
    }

    // MPI lets any call of the epoch be the one that blocks.
    void complete(const OneSided& record, Window& window) {
        count_partners(record, record.group, targets_of(window).size());
        window.epoch.push_back(record);
        const std::vector<Notice> posts = from_group(Notice::Kind::Post, record, window.posts_used);
        for (const OneSided& candidate : std::exchange(window.epoch, {})) {
            const Call& call = partition_.call_at(candidate.place);
            if (!posts.empty() && call.enter < latest(posts).enter &&
                latest(posts).enter <= call.leave) {
                add_wait(partition_, candidate,
                         candidate.kind == Kind::Transfer ? "mpi_rma_comm_late_post"_metric
                                                          : "mpi_rma_sync_late_post"_metric,
                         latest(posts).enter, latest(posts));
                break;
            }
        }
    }

    void wait(const OneSided& record, Window& window) {
        const Call& call = partition_.call_at(record.place);
        const std::vector<Notice> completes =
            from_group(Notice::Kind::Complete, record, window.completes_used);
        size_t active_origins = 0;
        Ticks last_transfer = call.enter;
        for (const Notice& notice : completes) {
            active_origins += notice.last_transfer ? 1 : 0;
            last_transfer = std::max(last_transfer, notice.last_transfer.value_or(call.enter));
        }
        count_partners(record, record.group, active_origins);
        if (!completes.empty()) {
            const Notice& last = latest(completes);
            add_wait(partition_, record, "mpi_rma_early_wait"_metric, last.enter, last);
            charge(record, "mpi_rma_late_complete"_metric,
                   std::min(last.enter, call.leave) - last_transfer);
        }
    }

    Partition& partition_;
    std::span<const Notice> notices_;
    std::map<std::pair<LocationId, CallId>, Ticks> fence_waits_;
    std::map<trace::WindowId, Window> windows_;
};

// In order of unlocking, an exclusive epoch follows any other, and a shared one the last exclusive.
void post_conflicts(const Partition& partition, ProcessId target, std::vector<Notice> notices,
                    Mail<Conflict>& conflicts) {
    std::erase_if(notices, [](const Notice& notice) { return notice.kind != Notice::Kind::Lock; });
    std::sort(notices.begin(), notices.end(), [](const Notice& a, const Notice& b) {
        return std::tie(a.window, a.time, a.from, a.last_record) <
               std::tie(b.window, b.time, b.from, b.last_record);
    });
    Mail<Conflict>::Outbox outbox(conflicts);
    const Notice* previous = nullptr;
    const Notice* previous_exclusive = nullptr;
    for (const Notice& epoch : notices) {
        const Notice* earlier = epoch.is_exclusive ? previous : previous_exclusive;
        if (earlier != nullptr && earlier->window == epoch.window && earlier->from != epoch.from) {
            outbox.post(partition.locations_of(epoch.from).first,
                        {*earlier, target, epoch.first_record, epoch.last_record});
        }
        previous = &epoch;
        previous_exclusive = epoch.is_exclusive ? &epoch : previous_exclusive;
    }
}

// The lock was released somewhere in the other rank's unlock. Of the calls that overlap with that,
// the one that began first is the one that was held up.
void settle_conflicts(Partition& partition, ProcessId process, std::vector<Conflict> conflicts) {
    std::sort(conflicts.begin(), conflicts.end(), [](const Conflict& a, const Conflict& b) {
        return std::tie(b.earlier.time, a.last_record, a.target) <
               std::tie(a.earlier.time, b.last_record, b.target);
    });
    const std::vector<OneSided> records =
        conflicts.empty() ? std::vector<OneSided>() : one_sided_records(partition, process);
    std::set<std::pair<LocationId, CallId>> settled;
    for (const Conflict& conflict : conflicts) {
        const Notice& earlier = conflict.earlier;
        for (size_t index = conflict.first_record; index <= conflict.last_record; ++index) {
            const OneSided& record = records[index];
            const bool concerns_it =
                record.window == earlier.window && record.kind >= Kind::Transfer &&
                (record.target == conflict.target || record.target == none<ProcessId>);
            if (concerns_it && partition.call_at(record.place).leave >= earlier.enter) {
                if (settled.emplace(record.place.location, record.place.point.call).second) {
                    add_wait(partition, record,
                             record.kind == Kind::Transfer ? "mpi_rma_comm_lock_competition"_metric
                                                           : "mpi_rma_sync_lock_competition"_metric,
                             earlier.time, earlier);
                }
                break;
            }
        }
    }
}

}  // namespace

void match_one_sided(Partition& partition) {
    if (!partition.finds_all() || partition.definitions().windows.empty()) {
        return;
    }
    Mail<Notice> notices(partition);
    partition.for_each_process(
        [&](ProcessId process) { announce_epochs(partition, process, notices); });
    notices.deliver();

    Mail<Conflict> conflicts(partition);
    partition.for_each_process([&](ProcessId process) {
        std::vector<Notice> own = notices.take(partition.locations_of(process).first);
        std::sort(own.begin(), own.end(),
                  [](const Notice& a, const Notice& b) { return a.key() < b.key(); });
        ActiveTarget active(partition, process, own);
        for (const OneSided& record : one_sided_records(partition, process)) {
            active.add(record);
        }
        post_conflicts(partition, process, own, conflicts);
    });
    conflicts.deliver();
    partition.for_each_process([&](ProcessId process) {
        settle_conflicts(partition, process, conflicts.take(partition.locations_of(process).first));
    });
}

}  // namespace waitscope::analysis
