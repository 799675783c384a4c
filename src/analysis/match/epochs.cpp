#include "analysis/match/epochs.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

using Kind = OneSided::Kind;

class Announcer {
public:
    Announcer(const Partition& partition, ProcessId process, Mail<EpochNotice>& notices)
        : partition_(partition), process_(process), outbox_(notices) {}

    void add(const OneSided& record, size_t index) {
        Window& window = windows_[record.window];
        switch (record.kind) {
        case Kind::Transfer:
            window.transfers[record.target] = partition_.call_at(record.place).leave;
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
        const Call& call = partition_.call_at(record.place);
        const std::map<ProcessId, Ticks>& transfers = windows_[record.window].transfers;
        const auto last = transfers.find(to);
        return {kind,
                record.window,
                sequence,
                process_,
                record.place,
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
    const ProcessId process_;
    Mail<EpochNotice>::Outbox outbox_;
    std::map<trace::WindowId, Window> windows_;
};

}  // namespace

std::vector<OneSided> one_sided_records(const Partition& partition, ProcessId process) {
    std::vector<OneSided> records;
    for (const LocationId thread : partition.locations_of(process)) {
        records.insert(records.end(), partition[thread].one_sided.begin(),
                       partition[thread].one_sided.end());
    }
    std::stable_sort(records.begin(), records.end(),
                     [](const OneSided& a, const OneSided& b) { return a.time < b.time; });
    return records;
}

void announce_epochs(const Partition& partition, ProcessId process, Mail<EpochNotice>& notices) {
    Announcer announcer(partition, process, notices);
    size_t index = 0;
    for (const OneSided& record : one_sided_records(partition, process)) {
        announcer.add(record, index++);
    }
}

}  // namespace waitscope::analysis
