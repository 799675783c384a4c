// The tables of what the analysis has found.

#include "analysis/causes/critical_times.h"
#include "analysis/causes/delay_kind.h"
#include "query/event_rows.h"
#include "query/row_table.h"

namespace waitscope::query {
namespace {

using analysis::Wait;
using profile::CallPathId;
using trace::LocationId;
using trace::Ticks;

// A message's wait is caused by the point at which its other end was started. These two find the
// message of such a point.
class MessagesBySend {
public:
    explicit MessagesBySend(const Source& source)
        : sends_(source.states().scan.point_to_point.sends),
          messages_(source.analysis().partition()) {
        for (const LocationId location : source.locations()) {
            messages_[location].grow_to(sends_[location].size(), unreceived);
        }
        uint64_t next = 0;
        for_each_message(source, [&](MessageRef message) {
            const analysis::SendRef send = message.send_ref(source);
            messages_[send.sender][send.index] = next++;
        });
    }

    std::optional<uint64_t> find(const analysis::SyncPoint& start) const {
        const store::Column<analysis::Send>& sends = sends_[start.location];
        const auto send = std::partition_point(
            sends.begin(), sends.end(),
            [&](const analysis::Send& each) { return each.start.order < start.point.order; });
        const bool is_found = send != sends.end() && send->start.order == start.point.order;
        const uint64_t message = is_found ? messages_[start.location][send.index()] : unreceived;
        return message != unreceived ? std::optional(message) : std::nullopt;
    }

private:
    static constexpr uint64_t unreceived = UINT64_MAX;

    const analysis::Table<analysis::Send>& sends_;
    analysis::Table<uint64_t> messages_;  // A row for each send.
};

class MessagesByPosting {
public:
    explicit MessagesByPosting(const Source& source) : postings_(source.analysis().partition()) {
        uint64_t next = 0;
        for_each_message(source, [&](MessageRef message) {
            const analysis::SyncPoint& posting = message.receive(source).posting;
            postings_[posting.location].push_back({posting.point.order, next++});
        });
        source.analysis().partition().for_each_location(
            [&](LocationId location) { store::sort(postings_[location]); });
    }

    std::optional<uint64_t> find(const analysis::SyncPoint& posting) const {
        const store::Column<Posting>& all = postings_[posting.location];
        const auto found =
            std::lower_bound(all.begin(), all.end(), Posting{posting.point.order, 0});
        return found != all.end() && found->order == posting.point.order
                   ? std::optional(found->message)
                   : std::nullopt;
    }

private:
    struct Posting {
        uint32_t order;
        uint64_t message;

        bool operator<(const Posting& other) const { return order < other.order; }
    };

    analysis::Table<Posting> postings_;
};

struct WaitRow {
    Ticks start;
    Ticks duration;
    analysis::SyncPoint cause;
    LocationId location;
    CallPathId path;
    profile::MetricId metric;
};

// A stream without work, or a service without any, loses nothing.
bool is_loss(const Source& source, const Wait& wait) {
    return wait.duration > 0 && source.profile().metrics[wait.metric].is_wait();
}

class WaitRows : public RowsOf<WaitRow> {
public:
    explicit WaitRows(const Source& from) : RowsOf(from) {
        for (const LocationId location : from.locations()) {
            for (const auto* waits : {&from.states().waits.waits[location],
                                      &from.analysis().tables().untraced_waits[location]}) {
                for (const Wait& wait : *waits) {
                    if (is_loss(from, wait)) {
                        rows.add() = {wait.start, wait.duration, wait.cause,
                                      location,   wait.path,     wait.metric};
                    }
                }
            }
        }
    }

    std::optional<uint64_t> message_of(const WaitRow& wait) const {
        const analysis::DelayKind kind = analysis::delay_kind_of(wait.metric);
        if (kind == analysis::DelayKind::LateSender) {
            return (by_send_ ? *by_send_ : by_send_.emplace(source)).find(wait.cause);
        }
        if (kind == analysis::DelayKind::LateReceiver) {
            return (by_posting_ ? *by_posting_ : by_posting_.emplace(source)).find(wait.cause);
        }
        return std::nullopt;
    }

private:
    // Each is made when it is first needed.
    mutable std::optional<MessagesBySend> by_send_;
    mutable std::optional<MessagesByPosting> by_posting_;
};

// For each wait, its row in `waits`, or -1.
analysis::Table<int64_t> number_waits(const Source& source) {
    analysis::Table<int64_t> numbers(source.analysis().partition());
    int64_t next = 0;
    for (const LocationId location : source.locations()) {
        for (const Wait& wait : source.states().waits.waits[location]) {
            numbers[location].push_back(is_loss(source, wait) ? next++ : -1);
        }
        for (const Wait& wait : source.analysis().tables().untraced_waits[location]) {
            next += is_loss(source, wait) ? 1 : 0;
        }
    }
    return numbers;
}

struct DelayRow {
    int64_t wait;
    LocationId location;
    CallPathId path;
    Ticks extra;
    double rate;
};

struct DelayRows : RowsOf<DelayRow> {
    explicit DelayRows(const Source& from) : RowsOf(from) {
        const analysis::Table<int64_t> numbers = number_waits(from);
        const analysis::Delays& delays = from.analysis().tables().delays;
        analysis::ExtraWork extra_work(from.analysis().delays());
        for (const LocationId causer : from.locations()) {
            for (size_t index = 0; index < delays.rows[causer].size(); ++index) {
                const analysis::WaitName name = delays.rows[causer][index].wait;
                const int64_t wait = numbers[name.location][name.index];
                extra_work.for_each(causer, index, [&](CallPathId path, Ticks extra) {
                    if (wait >= 0) {
                        rows.push_back(
                            {wait, causer, path, extra, delays.contents[causer][index].rate});
                    }
                });
            }
        }
    }
};

struct CriticalRow {
    analysis::CriticalSpan span;
    LocationId location;
};

struct CriticalRows : RowsOf<CriticalRow> {
    explicit CriticalRows(const Source& from) : RowsOf(from) {
        for (const LocationId location : from.locations()) {
            const analysis::PathLocation place(location, from.states().scan.locations, from.calls(),
                                               from.states().waits);
            for (const analysis::CriticalSegment& segment :
                 from.analysis().tables().critical_path[location]) {
                if (const analysis::CriticalSpan span = span_of(place, segment);
                    span.start < span.end) {
                    rows.push_back({span, location});
                }
            }
        }
        store::sort(rows, [](const CriticalRow& a, const CriticalRow& b) {
            return a.span.start < b.span.start;
        });
    }
};

TableSpec waits() {
    return TableBuilder<WaitRows>("waits", "A wait state.", Needs::Events)
        .id()
        .column("location", "Who waits", WAITSCOPE_GET(row.location))
        .column("callpath", "In which call", WAITSCOPE_GET(row.path))
        .column("metric", "Its pattern, like `mpi_latesender`",
                WAITSCOPE_GET(std::string_view(data.source.profile().metrics[row.metric].name)))
        .column("start", "Its start", WAITSCOPE_GET(data.source.time(row.start)))
        .column("seconds", "Its length", WAITSCOPE_GET(data.source.seconds(row.duration)))
        .column("causer", "The location that was waited for", WAITSCOPE_GET(row.cause.location))
        .column("message", "The message that it is about, or NULL",
                WAITSCOPE_GET(data.message_of(row)))
        .column("step", "The step that holds its middle, or NULL",
                WAITSCOPE_GET(step_at(data.source, row.start + row.duration / 2)))
        .done();
}

TableSpec delays() {
    return TableBuilder<DelayRows>("delays",
                                   "Work that a wait's causer did more than the waiter, since the "
                                   "two were last in step.",
                                   Needs::Events)
        .column("wait", "The wait", WAITSCOPE_GET(row.wait))
        .column("location", "Its causer", WAITSCOPE_GET(row.location))
        .column("callpath", "The work", WAITSCOPE_GET(row.path))
        .column("extra_seconds", "How much more of it",
                WAITSCOPE_GET(data.source.seconds(row.extra)))
        .column("seconds", "The part of the wait that it is directly to blame for",
                WAITSCOPE_GET(row.rate * data.source.seconds(row.extra)))
        .done();
}

TableSpec critical_path() {
    return TableBuilder<CriticalRows>("critical_path", "A stretch of the critical path, in order.",
                                      Needs::Events)
        .id()
        .column("location", "Where it runs", WAITSCOPE_GET(row.location))
        .column("start", "Its start", WAITSCOPE_GET(data.source.time(row.span.start)))
        .column("seconds", "Its length",
                WAITSCOPE_GET(data.source.seconds(row.span.end - row.span.start)))
        .done();
}

}  // namespace

std::vector<TableSpec> wait_tables() {
    return {waits(), delays(), critical_path()};
}

}  // namespace waitscope::query
