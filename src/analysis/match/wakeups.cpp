// A blocked call was ended by the last thread that acted on the same thing while it lasted. Several
// may have, but then the call would have ended with the first, if it had had a core.

#include "analysis/match/wakeups.h"

#include <tuple>

#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

using History = Rows<WakeEvent>;  // Of one key, by time.

auto order_of(const WakeEvent& event) {
    return std::tuple(event.key, event.time, event.is_blocked(), event.at.location,
                      event.at.point.order);
}

Table<WakeEvent> gather_by_key(const Partition& partition, const Table<WakeEvent>& events,
                               bool of_collectives) {
    const size_t locations = partition.definitions().locations.size();
    Table<WakeEvent> gathered =
        mail_from_locations<WakeEvent>(partition, [&](LocationId location, auto& outbox) {
            for (const WakeEvent& event : events[location]) {
                if (event.is_of_collective() == of_collectives) {
                    outbox.post(id_at<LocationId>((event.key >> 16) % locations), event);
                }
            }
        });
    partition.for_each_location([&](LocationId host) {
        store::sort(gathered[host], [](const WakeEvent& a, const WakeEvent& b) {
            return order_of(a) < order_of(b);
        });
    });
    return gathered;
}

void match_history(History history, Outbox<Wakeup>& outbox) {
    std::optional<WakeEvent> last;
    for (const WakeEvent& event : history) {
        if (!event.is_blocked()) {
            last = event;
        } else if (last && last->time > event.from && last->at.location != event.at.location) {
            const bool is_of_lock = event.user != WakeEvent::no_user && event.user == last->user;
            outbox.post(event.at.location,
                        {event.at.point, last->at, event.from, last->time, is_of_lock});
        }
    }
}

// A call may name several keys, of which some are only guesses. The latest is never far off.
Column<Wakeup> one_for_each_call(Column<Wakeup> candidates) {
    const auto key = [](const Wakeup& row) {
        return std::tuple(row.point.order, row.until, row.waker.location, row.waker.point.order);
    };
    store::sort(candidates, [&](const Wakeup& a, const Wakeup& b) { return key(a) < key(b); });
    Column<Wakeup> rows(candidates.store());
    Ticks waited = 0;
    store::for_each_run(
        candidates, [](const Wakeup& a, const Wakeup& b) { return a.point.order == b.point.order; },
        [&](Rows<Wakeup> of_call) {
            Wakeup row = of_call.back();
            row.waited_before = std::exchange(waited, waited + row.until - row.from);
            rows.push_back(row);
        });
    return rows;
}

// The root of a broadcast may be done before another rank starts, and has then not waited for it.
void match_collective(const Partition& partition, History history, Outbox<GlooMember>& outbox) {
    const bool ends_burst =
        std::any_of(history.begin(), history.end(), std::mem_fn(&WakeEvent::is_of_latest));
    std::optional<WakeEvent> last;
    std::vector<LocationId> blocked;
    for (const WakeEvent& event : history) {
        if (!event.is_blocked()) {
            last = event;
        } else if (last) {
            const bool is_other =
                partition.process_of(last->at.location) != partition.process_of(event.at.location);
            const Ticks waited = is_other ? std::max<Ticks>(0, last->time - event.from) : 0;
            outbox.post(event.at.location, {event.at.point, last->at, waited, ends_burst});
            blocked.push_back(event.at.location);
        }
    }
    std::ranges::sort(blocked);
    for (const WakeEvent& event : history) {
        if (!event.is_blocked() && !std::ranges::binary_search(blocked, event.at.location)) {
            outbox.post(event.at.location, {event.at.point, event.at, 0, ends_burst});
        }
    }
}

}  // namespace

Wakeups match_wakeups(const Partition& partition, const Table<WakeEvent>& events) {
    const Table<WakeEvent> others = gather_by_key(partition, events, false);
    Table<Wakeup> rows = mail_from_locations<Wakeup>(partition, [&](LocationId host, auto& outbox) {
        store::for_each_run(others[host], is_same_key,
                            [&](History history) { match_history(history, outbox); });
    });
    partition.for_each_location([&](LocationId location) {
        rows[location] = one_for_each_call(std::move(rows[location]));
    });
    Table<WakeEvent> collectives = gather_by_key(partition, events, true);
    Table<GlooMember> members =
        mail_from_locations<GlooMember>(partition, [&](LocationId host, auto& outbox) {
            store::for_each_run(collectives[host], is_same_key, [&](History history) {
                match_collective(partition, history, outbox);
            });
        });
    return {std::move(rows), std::move(members), std::move(collectives)};
}

}  // namespace waitscope::analysis
