#include "analysis/match/launches.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace waitscope::analysis {
namespace {

void keep_last(WorkRef& kept, WorkRef work) {
    kept = !kept || (work && work->end >= kept->end) ? work : kept;
}

bool launches(const DeviceCall& call, bool copies) {
    const bool is_copy = call.kind == CallKind::CopyLaunch || call.kind == CallKind::BlockingCopy;
    return !call.is_nested && (copies ? is_copy : call.kind == CallKind::KernelLaunch);
}

// Fills in the rows of one process.
class LaunchMatcher {
public:
    LaunchMatcher(const Partition& partition, const DeviceTables& devices, ProcessId process,
                  Launches& rows)
        : partition_(partition),
          devices_(devices),
          locations_(partition.locations_of(process)),
          rows_(rows),
          calls_(partition.store()),
          work_(rows.by_start[locations_.first]) {
        for (const LocationId location : locations_) {
            list(devices.calls[location], calls_);
            list(devices.work[location], work_);
            rows.of_calls[location].grow_to(devices.calls[location].size());
            rows.of_work[location].grow_to(devices.work[location].size());
        }
        store::sort(calls_, [](CallRef a, CallRef b) {
            return std::tie(a->id, a->enter) < std::tie(b->id, b->enter);
        });
        store::sort(work_, [](WorkRef a, WorkRef b) { return a->start < b->start; });
    }

    void match() {
        if (std::any_of(work_.begin(), work_.end(), [](WorkRef work) { return work->id != 0; })) {
            for (const WorkRef work : work_) {
                row(work).launch = call_with(work->id, work->start);
            }
        } else {
            pair_by_order(false);
            pair_by_order(true);
        }
        for (const WorkRef work : work_) {
            if (const CallRef launch = row(work).launch) {
                keep_last(row(launch).launched, work);
            }
        }
        for (const LocationId location : locations_) {
            follow_links(location);
        }
    }

    // Work that was launched before a profile began lacks its launch too, so a few do not count.
    void note_what_lacks(trace::Problems& problems) const {
        const auto orphans =
            static_cast<size_t>(std::count_if(work_.begin(), work_.end(), [&](WorkRef work) {
                return !rows_.of(work).launch && !work->is_copy();
            }));
        const auto kernel_launches = std::count_if(
            calls_.begin(), calls_.end(), [](CallRef call) { return launches(*call, false); });
        if (4 * orphans > work_.size()) {
            problems.add(ProblemKind::MissingRecords,
                         "nothing tells which call launched the kernels of " +
                             partition_.name_of(locations_.first),
                         orphans);
        } else if (work_.empty() && kernel_launches > 0) {
            problems.add(ProblemKind::MissingRecords,
                         partition_.name_of(locations_.first) +
                             " launches kernels, and has no stream with any",
                         kernel_launches);
        }
    }

private:
    struct Queue {
        explicit Queue(store::Store& store) : calls(store), work(store) {}

        Column<CallRef> calls;
        Column<WorkRef> work;
    };

    template <class Row>
    static void list(const Column<Row>& rows, Column<RowRef<Row>>& refs) {
        for (RowRef<Row> row = rows.begin(); row != rows.end(); ++row) {
            refs.push_back(row);
        }
    }

    Launches::OfWork& row(WorkRef work) { return rows_.of_work[work->at.location][work.index()]; }
    Launches::OfCall& row(CallRef call) { return rows_.of_calls[call->at.location][call.index()]; }

    // An id may come again, when a counter wraps or calls nest. The latest one by that time is
    // meant.
    CallRef call_with(uint64_t id, Ticks by) const {
        const auto next = std::partition_point(calls_.begin(), calls_.end(), [&](CallRef call) {
            return std::tie(call->id, call->enter) <= std::tie(id, by);
        });
        if (id != 0 && next != calls_.begin() && next[-1]->id == id) {
            return next[-1];
        }
        return id != 0 && next != calls_.end() && (*next)->id == id ? *next : CallRef();
    }

    void pair_by_order(bool copies) {
        const bool knows_streams = std::none_of(calls_.begin(), calls_.end(), [&](CallRef call) {
            return launches(*call, copies) && call->stream == none<LocationId>;
        });
        std::map<LocationId, Queue> queues;
        const auto queue_of = [&](LocationId stream) -> Queue& {
            return queues.try_emplace(knows_streams ? stream : none<LocationId>, partition_.store())
                .first->second;
        };
        for (const CallRef call : calls_) {
            if (launches(*call, copies)) {
                queue_of(call->stream).calls.push_back(call);
            }
        }
        for (const WorkRef work : work_) {
            if (work->is_copy() == copies) {
                queue_of(work->at.location).work.push_back(work);
            }
        }
        for (auto& [stream, queue] : queues) {
            pair_up(queue);
        }
    }

    // Without ids, the k-th launch started the k-th piece, but only if there are as many of each.
    void pair_up(Queue& queue) {
        if (queue.calls.size() != queue.work.size()) {
            return;
        }
        store::sort(queue.calls, [](CallRef a, CallRef b) { return a->enter < b->enter; });
        for (size_t index = 0; index < queue.work.size(); ++index) {
            if (queue.calls[index]->enter <= queue.work[index]->end) {
                row(queue.work[index]).launch = queue.calls[index];
            }
        }
    }

    void follow_links(LocationId location) {
        const auto work_with = [&](uint64_t id, Ticks by) {
            const CallRef launch = call_with(id, by);
            return launch ? row(launch).launched : WorkRef();
        };
        for (const auto& [kind, index, other] : devices_.links[location]) {
            if (kind == DeviceLink::Kind::CallAwaits) {
                const CallRef call = devices_.calls[location].cursor(index);
                keep_last(row(call).awaited, work_with(other, call->enter));
                continue;
            }
            const WorkRef work = devices_.work[location].cursor(index);
            if (kind == DeviceLink::Kind::WorkAwaits) {
                keep_last(row(work).awaited, work_with(other, work->start));
            } else if (const CallRef call = call_with(other, work->end);
                       call && call->kind == CallKind::DeviceSync) {
                keep_last(row(call).awaited, work);
            }
        }
    }

    const Partition& partition_;
    const DeviceTables& devices_;
    const IdRange<LocationId> locations_;
    Launches& rows_;
    Column<CallRef> calls_;  // By id, then by Enter.
    Column<WorkRef>& work_;  // By start.
};

}  // namespace

Launches match_launches(const Partition& partition, const DeviceTables& devices,
                        ProblemTable& problems) {
    Launches rows(partition);
    partition.for_each_process([&](ProcessId process) {
        LaunchMatcher matcher(partition, devices, process, rows);
        matcher.match();
        matcher.note_what_lacks(problems[partition.locations_of(process).first]);
    });
    return rows;
}

}  // namespace waitscope::analysis
