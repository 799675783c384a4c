#include <optional>

#include "analysis/mail.h"
#include "analysis/patterns/one_sided.h"

namespace waitscope::analysis {
namespace {

// A lock epoch, and the conflicting one that ended before it.
struct Conflict {
    EpochNotice earlier;
    ProcessId target;
    size_t first_record;
    size_t last_record;
};

Column<EpochNotice> lock_epochs_in_order(const Column<EpochNotice>& notices) {
    Column<EpochNotice> epochs(notices.store());
    for (const EpochNotice& notice : notices) {
        if (notice.kind == EpochNotice::Kind::Lock) {
            epochs.push_back(notice);
        }
    }
    store::sort(epochs, [](const EpochNotice& a, const EpochNotice& b) {
        return std::tie(a.window, a.time, a.from, a.last_record) <
               std::tie(b.window, b.time, b.from, b.last_record);
    });
    return epochs;
}

// In order of unlocking, an exclusive epoch follows any other, and a shared one the last exclusive.
void post_conflicts(const Partition& partition, ProcessId target,
                    const Column<EpochNotice>& notices, Outbox<Conflict>& outbox) {
    std::optional<EpochNotice> previous;
    std::optional<EpochNotice> previous_exclusive;
    for (const EpochNotice& epoch : lock_epochs_in_order(notices)) {
        const std::optional<EpochNotice>& earlier =
            epoch.is_exclusive ? previous : previous_exclusive;
        if (earlier && earlier->window == epoch.window && earlier->from != epoch.from) {
            outbox.post(partition.locations_of(epoch.from).first,
                        {*earlier, target, epoch.first_record, epoch.last_record});
        }
        previous = epoch;
        previous_exclusive = epoch.is_exclusive ? epoch : previous_exclusive;
    }
}

// The lock was released somewhere in the other rank's unlock. Of the calls that overlap with that,
// the one that began first is the one that was held up.
RowRef<OneSided> held_up_by(const Conflict& conflict, const Calls& calls,
                            const Column<OneSided>& records) {
    const RowRef<OneSided> end = records.cursor(conflict.last_record + 1);
    const RowRef<OneSided> found =
        std::find_if(records.cursor(conflict.first_record), end, [&](const OneSided& record) {
            const bool concerns_it =
                record.window == conflict.earlier.window &&
                record.kind >= OneSided::Kind::Transfer &&
                (record.target == conflict.target || record.target == none<ProcessId>);
            return concerns_it && calls.at(record.at).leave >= conflict.earlier.enter;
        });
    return found == end ? RowRef<OneSided>() : found;
}

// A call that several conflicts have held up waits for the one that ended last.
void settle_conflicts(const Calls& calls, const Column<OneSided>& records,
                      const Column<Conflict>& conflicts, WaitTables& found) {
    struct HeldCall {
        RowRef<OneSided> record;
        RowRef<Conflict> conflict;

        auto call() const { return std::tuple(record->at.location, record->at.point.call); }
        auto precedence() const {
            return std::tuple(-conflict->earlier.time, conflict->last_record, conflict->target);
        }
    };
    Column<HeldCall> held(records.store());
    for (RowRef<Conflict> conflict = conflicts.begin(); conflict != conflicts.end(); ++conflict) {
        if (const RowRef<OneSided> record = held_up_by(*conflict, calls, records)) {
            held.push_back({record, conflict});
        }
    }
    store::sort(held, [](const HeldCall& a, const HeldCall& b) {
        return std::tuple(a.call(), a.precedence()) < std::tuple(b.call(), b.precedence());
    });
    const auto is_same_call = [](const HeldCall& a, const HeldCall& b) {
        return a.call() == b.call();
    };
    store::for_each_run(held, is_same_call, [&](Rows<HeldCall> of_call) {
        const OneSided& record = *of_call.front().record;
        const EpochNotice& earlier = of_call.front().conflict->earlier;
        const MetricId metric = record.kind == OneSided::Kind::Transfer
                                    ? "mpi_rma_comm_lock_competition"_metric
                                    : "mpi_rma_sync_lock_competition"_metric;
        found.add(record.at.location, Dependency::Kind::Epoch,
                  epoch_wait(calls, record, metric, earlier.time, earlier), earlier.time);
    });
}

}  // namespace

WaitTables find_passive_target_waits(const Partition& partition, const Calls& calls,
                                     const Epochs& epochs) {
    const Table<Conflict> conflicts =
        mail_from_processes<Conflict>(partition, [&](ProcessId process, auto& outbox) {
            post_conflicts(partition, process,
                           epochs.notices[partition.locations_of(process).first], outbox);
        });
    WaitTables found(partition);
    partition.for_each_process([&](ProcessId process) {
        const LocationId first = partition.locations_of(process).first;
        settle_conflicts(calls, epochs.records[first], conflicts[first], found);
    });
    return found;
}

}  // namespace waitscope::analysis
