#include "analysis/match/epochs.h"

#include <algorithm>
#include <map>

#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

using Kind = OneSided::Kind;

class Announcer {
public:
    Announcer(const Partition& partition, const Calls& calls, ProcessId process,
              Outbox<EpochNotice>& outbox)
        : partition_(partition), calls_(calls), process_(process), outbox_(outbox) {}

    void add(const OneSided& record, size_t index) {
        Window& window = windows_[record.window];
        switch (record.kind) {
        case Kind::Transfer:
            window.transfers[record.target] = calls_.at(record.at).leave;
            break;
        case Kind::Fence:
            for (const auto& transfer : window.transfers) {
                post(transfer.first,
                     notice(EpochNotice::Kind::Fence, record, window.fences, transfer.first));
            }
            ++window.fences;
            window.transfers.clear();
            break;
        case Kind::Post:
            post_to_group(EpochNotice::Kind::Post, record, window.posts);
            break;
        case Kind::Complete:
            post_to_group(EpochNotice::Kind::Complete, record, window.completes);
            window.transfers.clear();
            break;
        case Kind::Lock:
            window.locks.try_emplace(record.target, index, record.is_exclusive);
            break;
        case Kind::Unlock:
            unlock(record, index, window);
            break;
        default:
            break;
        }
    }

private:
    struct Window {
        uint32_t fences = 0;
        std::map<ProcessId, Ticks> transfers;  // The last to each target in this epoch.
        std::map<ProcessId, uint32_t> posts;
        std::map<ProcessId, uint32_t> completes;
        std::map<ProcessId, std::pair<size_t, bool>> locks;
    };

    EpochNotice notice(EpochNotice::Kind kind, const OneSided& record, uint32_t sequence,
                       ProcessId to) {
        const Call& call = calls_.at(record.at);
        const std::map<ProcessId, Ticks>& transfers = windows_[record.window].transfers;
        const auto last = transfers.find(to);
        return {kind,
                record.window,
                sequence,
                process_,
                record.at,
                call.enter,
                call.leave,
                record.time,
                last == transfers.end() ? std::nullopt : std::optional(last->second)};
    }

    void post(ProcessId to, const EpochNotice& content) {
        if (to != none<ProcessId>) {
            outbox_.post(partition_.locations_of(to).first, content);
        }
    }

    void post_to_group(EpochNotice::Kind kind, const OneSided& record,
                       std::map<ProcessId, uint32_t>& counts) {
        if (record.group == none<GroupId>) {
            return;
        }
        const trace::Group& group = partition_.definitions().groups[record.group];
        for (uint32_t rank = 0; rank < group.size(); ++rank) {
            const ProcessId to = group.process(rank);
            post(to, notice(kind, record, counts[to]++, to));
        }
    }

    // A lock on all ranks concerns only those to which something was transferred.
    void unlock(const OneSided& record, size_t index, Window& window) {
        const auto lock = window.locks.extract(record.target);
        if (!lock) {
            return;
        }
        EpochNotice content = notice(EpochNotice::Kind::Lock, record, 0, record.target);
        std::tie(content.first_record, content.is_exclusive) = lock.mapped();
        content.last_record = index;
        if (record.target != none<ProcessId>) {
            post(record.target, content);
            window.transfers.erase(record.target);
            return;
        }
        for (const auto& transfer : std::exchange(window.transfers, {})) {
            post(transfer.first, content);
        }
    }

    const Partition& partition_;
    const Calls& calls_;
    const ProcessId process_;
    Outbox<EpochNotice>& outbox_;
    std::map<trace::WindowId, Window> windows_;
};

}  // namespace

Epochs match_epochs(const Partition& partition, const Calls& calls,
                    const Table<OneSided>& records) {
    Table<OneSided> in_order(partition);
    Table<EpochNotice> notices = mail_from_processes<EpochNotice>(partition, [&](ProcessId process,
                                                                                 auto& outbox) {
        Column<OneSided>& own = in_order[partition.locations_of(process).first];
        own = rows_of_process(partition, records, process,
                              [](const OneSided& a, const OneSided& b) { return a.time < b.time; });
        Announcer announcer(partition, calls, process, outbox);
        for (size_t index = 0; index < own.size(); ++index) {
            announcer.add(own[index], index);
        }
    });
    partition.for_each_location([&](LocationId location) {
        store::sort(notices[location],
                    [](const EpochNotice& a, const EpochNotice& b) { return a.key() < b.key(); });
    });
    return {std::move(in_order), std::move(notices)};
}

}  // namespace waitscope::analysis
