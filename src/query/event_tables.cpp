// The tables of what the program did.

#include "formats/replay/call_walker.h"
#include "query/event_rows.h"
#include "query/row_table.h"

namespace waitscope::query {
namespace {

using analysis::SyncPoint;
using profile::CallPathId;
using trace::LocationId;
using trace::Ticks;

// A call in a row.
struct Visit {
    Visit() = default;
    Visit(const Source& source, const SyncPoint& point)
        : enter(source.calls().at(point).enter),
          leave(source.calls().at(point).leave),
          location(point.location),
          path(source.calls()[point.location].path_of(point.point)) {}

    Ticks enter;
    Ticks leave;
    LocationId location;
    CallPathId path;
};

bool is_left_out(const Source& source, const SyncPoint& point) {
    return source.calls()[point.location].is_left_out(point.point.call);
}

class CallRows : public RowsOf<Visit> {
public:
    explicit CallRows(const Source& from) : RowsOf(from) {
        const formats::Scene scene(from.analysis());
        for (const LocationId location : from.locations()) {
            location_ = location;
            for (walker_.emplace(scene, location); !walker_->is_done();) {
                walker_->step(*this);
            }
        }
        walker_.reset();
        leave_out_edges();
    }

    // These two are for the CallWalker.
    void enter(Ticks time, formats::RegionNumber /*region*/, bool /*is_entered*/) {
        open_.push_back(rows.size());
        Visit& call = rows.add();
        call.enter = time;
        call.location = location_;
        call.path = source.calls()[location_].global_paths[walker_->entered()];
    }

    void leave(Ticks time, formats::RegionNumber /*region*/) {
        rows[open_.back()].leave = time;
        open_.pop_back();
    }

private:
    void leave_out_edges() {
        if (source.result().run.window) {
            store::Column<Visit> kept(source.store());
            for (const Visit& call : rows) {
                if (!source.calls()[call.location].clip.leaves_out(call.enter, call.leave)) {
                    kept.push_back(call);
                }
            }
            rows = std::move(kept);
        }
    }

    std::optional<formats::CallWalker> walker_;
    LocationId location_{};
    std::vector<size_t> open_;
};

struct MessageRows : RowsOf<MessageRef> {
    explicit MessageRows(const Source& from) : RowsOf(from) {
        for_each_message(from, [&](MessageRef message) { rows.push_back(message); });
    }

    Visit sending(MessageRef row) const {
        return {source, {row.send_ref(source).sender, row.send(source).start}};
    }
    Visit posting(MessageRef row) const { return {source, row.receive(source).posting}; }
    Visit completion(MessageRef row) const {
        return {source, {row.receiver, row.receive(source).completion}};
    }
};

struct CollectiveRow {
    Visit call;
    analysis::Collective record;
    uint32_t sequence;

    trace::CommId comm() const {
        using Kind = analysis::Series::Kind;
        return record.series.kind <= Kind::File ? trace::CommId{record.series.id}
                                                : none<trace::CommId>;
    }

    std::optional<uint64_t> operation() const {
        const analysis::Series& series = record.series;
        const uint64_t of_series =
            (uint64_t{series.id} * 8 + raw(series.kind)) * 16 + series.gaps % 16;
        return sequence == analysis::no_sequence ? std::nullopt
                                                 : std::optional(of_series << 32 | sequence);
    }

    std::optional<uint32_t> root() const {
        return record.root < INT32_MAX ? std::optional(record.root) : std::nullopt;
    }
};

struct CollectiveRows : RowsOf<CollectiveRow> {
    explicit CollectiveRows(const Source& from) : RowsOf(from) {
        for (const LocationId location : from.locations()) {
            auto member = from.states().members.rows[location].begin();
            for (const analysis::Collective& record : from.states().scan.collectives[location]) {
                Visit call(from, {location, record.start});
                call.leave = from.calls()[location].at(record.completion).leave;
                if (!from.calls()[location].clip.leaves_out(call.enter, call.leave)) {
                    rows.push_back({call, record, member->sequence});
                }
                ++member;
            }
        }
    }
};

struct HandOverRow {
    Visit acquisition;
    Visit release;
    uint64_t lock;
    Ticks time;
};

struct HandOverRows : RowsOf<HandOverRow> {
    explicit HandOverRows(const Source& from) : RowsOf(from) {
        for (const LocationId location : from.locations()) {
            for (const analysis::HandOver& row : from.states().hand_overs[location]) {
                if (!is_left_out(from, {location, row.acquisition})) {
                    rows.push_back({{from, {location, row.acquisition}},
                                    {from, row.release},
                                    row.lock,
                                    row.time});
                }
            }
        }
    }
};

struct LaunchRow {
    Visit call;
    Visit work;
    bool is_copy;
};

struct LaunchRows : RowsOf<LaunchRow> {
    explicit LaunchRows(const Source& from) : RowsOf(from) {
        for (const LocationId stream : from.locations()) {
            const store::Column<analysis::DeviceWork>& all =
                from.states().scan.devices.work[stream];
            for (auto work = all.begin(); from.states().follows_devices && work != all.end();
                 ++work) {
                const analysis::CallRef call = from.states().launches.of(work).launch;
                if (call && !is_left_out(from, work->at)) {
                    rows.push_back({{from, call->at}, {from, work->at}, work->is_copy()});
                }
            }
        }
    }
};

struct StepRows {
    explicit StepRows(const Source& from) : source(from), spans(from.analysis().tables().steps) {}

    size_t size() const { return spans.size(); }
    const analysis::StepSpan& operator[](size_t index) const { return spans[index]; }

    const Source& source;
    const store::Column<analysis::StepSpan>& spans;
};

TableSpec calls() {
    return TableBuilder<CallRows>(
               "calls",
               "A call as the timeline draws it, by location and start. A sampled function has a "
               "row for each stretch in which it was seen.",
               Needs::Timeline)
        .id()
        .column("location", "Who calls", WAITSCOPE_GET(row.location))
        .column("callpath", "What is called", WAITSCOPE_GET(row.path))
        .column("enter", "Its start", WAITSCOPE_GET(data.source.time(row.enter)))
        .column("leave", "Its end", WAITSCOPE_GET(data.source.time(row.leave)))
        .column("seconds", "Its length, with its callees",
                WAITSCOPE_GET(data.source.seconds(row.leave - row.enter)))
        .done();
}

TableSpec messages() {
    return TableBuilder<MessageRows>("messages",
                                     "A message whose two ends are known, by receiver and arrival.",
                                     Needs::Events)
        .id()
        .column("sender", "A location", WAITSCOPE_GET(row.send_ref(data.source).sender))
        .column("receiver", "A location", WAITSCOPE_GET(row.receiver))
        .column("comm", "A number for its communicator",
                WAITSCOPE_GET(row.receive(data.source).from.comm))
        .column("tag", "Its tag", WAITSCOPE_GET(row.receive(data.source).from.tag))
        .column("bytes", "Its size", WAITSCOPE_GET(row.send(data.source).bytes))
        .column("send_callpath", "Of the call that starts the send",
                WAITSCOPE_GET(data.sending(row).path))
        .column("send_enter", "That call's start",
                WAITSCOPE_GET(data.source.time(data.sending(row).enter)))
        .column("send_leave", "Its end", WAITSCOPE_GET(data.source.time(data.sending(row).leave)))
        .column("receive_posted", "The start of the call that posts the receive",
                WAITSCOPE_GET(data.source.time(data.posting(row).enter)))
        .column("receive_callpath", "Of the call that completes the receive",
                WAITSCOPE_GET(data.completion(row).path))
        .column("receive_enter", "That call's start",
                WAITSCOPE_GET(data.source.time(data.completion(row).enter)))
        .column("receive_leave", "Its end",
                WAITSCOPE_GET(data.source.time(data.completion(row).leave)))
        .done();
}

TableSpec collectives() {
    return TableBuilder<CollectiveRows>("collectives",
                                        "One location's part in a collective operation of MPI.",
                                        Needs::Events)
        .id()
        .column("operation", "The same number for all its members, or NULL if it was not matched",
                WAITSCOPE_GET(row.operation()))
        .column("location", "The member", WAITSCOPE_GET(row.call.location))
        .column("callpath", "Of the call that starts it", WAITSCOPE_GET(row.call.path))
        .column(
            "function", "That call's name",
            WAITSCOPE_GET(std::string_view(data.source.profile().region_of(row.call.path).name)))
        .column("comm", "As in `messages`, or NULL", WAITSCOPE_GET(row.comm()))
        .column("root", "A rank in the communicator, or NULL", WAITSCOPE_GET(row.root()))
        .column("bytes_sent", "By this member", WAITSCOPE_GET(row.record.bytes_sent))
        .column("bytes_received", "The same", WAITSCOPE_GET(row.record.bytes_received))
        .column("enter", "The start of that call", WAITSCOPE_GET(data.source.time(row.call.enter)))
        .column("leave", "The end of the call that completes it",
                WAITSCOPE_GET(data.source.time(row.call.leave)))
        .done();
}

TableSpec hand_overs() {
    return TableBuilder<HandOverRows>("hand_overs", "A lock passes from one thread to another.",
                                      Needs::Events)
        .id()
        .column("lock", "A number for the lock, within its process", WAITSCOPE_GET(row.lock))
        .column("location", "The thread that gets it", WAITSCOPE_GET(row.acquisition.location))
        .column("callpath", "Of the call in which it does", WAITSCOPE_GET(row.acquisition.path))
        .column("enter", "That call's start",
                WAITSCOPE_GET(data.source.time(row.acquisition.enter)))
        .column("leave", "Its end", WAITSCOPE_GET(data.source.time(row.acquisition.leave)))
        .column("holder", "The thread that had it", WAITSCOPE_GET(row.release.location))
        .column("holder_callpath", "Where that released it", WAITSCOPE_GET(row.release.path))
        .column("released", "When", WAITSCOPE_GET(data.source.time(row.time)))
        .done();
}

TableSpec launches() {
    return TableBuilder<LaunchRows>(
               "launches", "A kernel or a copy, with the call that has started it.", Needs::Events)
        .id()
        .column("kind", "`kernel` or `copy`",
                WAITSCOPE_GET(std::string_view(row.is_copy ? "copy" : "kernel")))
        .column("location", "The thread that calls", WAITSCOPE_GET(row.call.location))
        .column("callpath", "Of the call", WAITSCOPE_GET(row.call.path))
        .column("enter", "Its start", WAITSCOPE_GET(data.source.time(row.call.enter)))
        .column("leave", "Its end", WAITSCOPE_GET(data.source.time(row.call.leave)))
        .column("stream", "The location that does the work", WAITSCOPE_GET(row.work.location))
        .column("work_callpath", "Of the work", WAITSCOPE_GET(row.work.path))
        .column("work_enter", "Its start", WAITSCOPE_GET(data.source.time(row.work.enter)))
        .column("work_leave", "Its end", WAITSCOPE_GET(data.source.time(row.work.leave)))
        .done();
}

TableSpec steps() {
    return TableBuilder<StepRows>("steps",
                                  "A [step](findings.md#steps) of the first rank. Where calls mark "
                                  "their ends, the first one's start is an estimate.",
                                  Needs::Events)
        .id()
        .column("start", "Its start", WAITSCOPE_GET(data.source.time(row.start)))
        .column("seconds", "Its length", WAITSCOPE_GET(data.source.seconds(row.end - row.start)))
        .done();
}

}  // namespace

std::vector<TableSpec> event_tables() {
    return {calls(), messages(), collectives(), hand_overs(), launches(), steps()};
}

}  // namespace waitscope::query
