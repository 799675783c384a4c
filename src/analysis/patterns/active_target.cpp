#include <algorithm>
#include <map>
#include <set>

#include "analysis/patterns/one_sided.h"

namespace waitscope::analysis {
namespace {

// Goes through one process's records with the notices that others have sent it.
class ActiveTarget {
    using Kind = OneSided::Kind;
    using Notice = EpochNotice;

public:
    ActiveTarget(const Partition& partition, const Calls& calls, const Column<Notice>& notices,
                 const Table<Wait>& collective_waits, WaitTables& found, Ledgers& ledgers)
        : partition_(partition),
          calls_(calls),
          notices_(notices),
          collective_waits_(collective_waits),
          found_(found),
          ledgers_(ledgers) {}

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

    Rows<Notice> from(Notice::Kind kind, trace::WindowId window, uint32_t sequence,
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
            const Rows<Notice> rest = from(kind, record.window, sequence, peer);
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
        if (calls_[record.at.location].is_left_out(record.at.point.call)) {
            return;
        }
        ledgers_[record.at.location].charge(metric,
                                            calls_[record.at.location].path_of(record.at.point),
                                            std::max<Ticks>(0, amount));
    }

    void add_wait(const OneSided& record, MetricId metric, const Notice& cause) {
        found_.add(record.at.location, Dependency::Kind::Epoch,
                   epoch_wait(calls_, record, metric, cause.enter, cause), cause.enter);
    }

    Ticks waited_at(const SyncPoint& fence) const {
        const Column<Wait>& waits = collective_waits_[fence.location];
        const auto wait = std::partition_point(waits.begin(), waits.end(), [&](const Wait& each) {
            return each.point.order < fence.point.order;
        });
        return wait != waits.end() && wait->point.order == fence.point.order ? wait->duration : 0;
    }

    void count_partners(const OneSided& record, GroupId group, size_t needed) const {
        const Ticks partners =
            group == none<GroupId> ? 1 : partition_.definitions().groups[group].size();
        charge(record, "mpi_rma_pairsync_count"_metric, partners);
        charge(record, "mpi_rma_pairsync_unneeded_count"_metric,
               partners - static_cast<Ticks>(needed));
    }

    void fence(const OneSided& record, Window& window) {
        const Call& call = calls_.at(record.at);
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
        const Ticks waited = waited_at(record.at);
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
        const std::vector<OneSided> epoch = std::exchange(window.epoch, {});
        if (posts.empty()) {
            return;
        }
        const Notice& post = latest(posts);
        const auto blocked = std::find_if(epoch.begin(), epoch.end(), [&](const OneSided& each) {
            return calls_.at(each.at).enter < post.enter && post.enter <= calls_.at(each.at).leave;
        });
        if (blocked == epoch.end()) {
            found_.dependencies[record.at.location].push_back(
                {Dependency::Kind::Epoch, record.at.point, post.at, post.enter});
        } else {
            add_wait(*blocked,
                     blocked->kind == Kind::Transfer ? "mpi_rma_comm_late_post"_metric
                                                     : "mpi_rma_sync_late_post"_metric,
                     post);
        }
    }

    void wait(const OneSided& record, Window& window) {
        const Call& call = calls_.at(record.at);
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
            add_wait(record, "mpi_rma_early_wait"_metric, last);
            charge(record, "mpi_rma_late_complete"_metric,
                   std::min(last.enter, call.leave) - last_transfer);
        }
    }

    const Partition& partition_;
    const Calls& calls_;
    const Column<Notice>& notices_;
    const Table<Wait>& collective_waits_;
    WaitTables& found_;
    Ledgers& ledgers_;
    std::map<trace::WindowId, Window> windows_;
};

}  // namespace

WaitTables find_active_target_waits(const Partition& partition, const Calls& calls,
                                    const Epochs& epochs, const Table<Wait>& collective_waits,
                                    Ledgers& ledgers) {
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        const LocationId first = partition.locations_of(process).first;
        ActiveTarget target(partition, calls, epochs.notices[first], collective_waits, found,
                            ledgers);
        for (const OneSided& record : epochs.records[first]) {
            target.add(record);
        }
    });
    return found;
}

}  // namespace waitscope::analysis
