#include "analysis/scan/collective_records.h"

#include "analysis/scan/message_records.h"

namespace waitscope::analysis {

using Kind = Series::Kind;
using trace::CollectiveOp;

CollectiveRecords::CollectiveRecords(const Partition& partition, Timeline& timeline,
                                     CallStack& stack, PollWatch& polls)
    : partition_(partition), timeline_(timeline), stack_(stack), polls_(polls) {}

Series CollectiveRecords::series(Kind kind, uint32_t id) const {
    return {kind, static_cast<uint16_t>(timeline_.sequence == no_sequence ? timeline_.gaps : 0),
            id};
}

Series CollectiveRecords::series(Kind kind, trace::CommRef ref) {
    const CommId* comm = partition_.definitions().comm_ids.find(ref);
    return series(kind, raw(comm != nullptr ? *comm : note_undefined_comm(ref, timeline_, stack_)));
}

Collective& CollectiveRecords::add(Series series, CollectiveOp op) {
    const Point point = mark_mpi(stack_);
    const Ticks enter = timeline_.calls[point.call].enter;
    const Ticks begin = std::max(enter, std::exchange(begin_, std::nullopt).value_or(enter));
    const bool is_with_neighbours = std::exchange(is_marked_as_with_neighbours_, false) ||
                                    stack_.kind() == CallKind::Neighbours;
    return timeline_.collectives.emplace_back() = {series,
                                                   begin,
                                                   stack_.now(),
                                                   0,
                                                   0,
                                                   point,
                                                   point,
                                                   trace::no_root,
                                                   op,
                                                   is_with_neighbours,
                                                   timeline_.sequence};
}

void CollectiveRecords::on(const trace::MpiCollectiveEnd& event) {
    Collective& collective = add(series(Kind::Blocking, event.comm), event.op);
    collective.root = event.root;
    collective.bytes_sent = event.bytes_sent;
    collective.bytes_received = event.bytes_received;
}

// It takes its place in the list now, since members agree on the order of starts, not of ends.
void CollectiveRecords::on(const trace::NonBlockingCollectiveRequest& event) {
    open_[event.request] = timeline_.collectives.size();
    add(series(Kind::NonBlocking, raw(none<CommId>)), CollectiveOp::Barrier);
}

void CollectiveRecords::on(const trace::NonBlockingCollectiveComplete& event) {
    const Series its_series = series(Kind::NonBlocking, event.comm);
    const std::optional<size_t> started = open_.take(event.request);
    Collective& collective = started ? timeline_.collectives[*started] : add(its_series, event.op);
    collective = {its_series,
                  collective.begin,
                  stack_.now(),
                  event.bytes_sent,
                  event.bytes_received,
                  collective.start,
                  mark_mpi(stack_),
                  event.root,
                  event.op,
                  collective.is_with_neighbours,
                  timeline_.sequence};
    polls_.completed(collective.completion);
}

void CollectiveRecords::on(const trace::RmaCollectiveEnd& event) {
    const trace::WindowId* window = partition_.definitions().window_ids.find(event.window);
    if (window == nullptr || !is_mpi(stack_.kind())) {
        begin_.reset();
        return;
    }
    const Point point = add(series(Kind::Window, raw(*window)), event.op).completion;
    if (stack_.kind() == CallKind::WinFence) {
        timeline_.one_sided.push_back({OneSided::Kind::Fence, false, *window, none<GroupId>,
                                       none<ProcessId>, stack_.now(), stack_.here(point)});
    }
}

void CollectiveRecords::on(const trace::IoOperationBegin& event) {
    if ((event.flags & (trace::io_non_blocking | trace::io_collective)) == trace::io_collective) {
        add_file_call(event.handle, CollectiveOp::Barrier);
    } else if ((event.flags & trace::io_collective) != 0) {
        mark_mpi(stack_);  // It does not wait here, and it does not lack its records.
    }
}

void CollectiveRecords::add_file_call(trace::IoHandleRef handle, CollectiveOp op) {
    const CommId* comm = partition_.definitions().file_comms.find(handle);
    if (comm != nullptr && is_mpi(stack_.kind())) {
        add(series(Kind::File, raw(*comm)), op);
    }
}

void CollectiveRecords::leaving_world_call() {
    const ProcessId process = partition_.process_of(timeline_.location);
    const std::optional<uint32_t> world = partition_.definitions().processes[process].world;
    const bool is_init = stack_.kind() == CallKind::Init;
    begin_.reset();
    if (world && !partition_.is_summary()) {
        add({is_init ? Kind::Init : Kind::Finalize, 0, *world}, CollectiveOp::Barrier);
    }
    if (is_init) {
        timeline_.origins.push_back({stack_.mark(), {none<LocationId>, {}}});
        timeline_.working.from = stack_.call();
    }
}

// A file's records come at the start of its calls.
void CollectiveRecords::finish() {
    for (Collective& collective : timeline_.collectives) {
        if (collective.series.kind == Kind::File) {
            collective.end = timeline_.calls[collective.completion.call].leave;
        }
    }
}

}  // namespace waitscope::analysis
