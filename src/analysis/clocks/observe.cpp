#include "analysis/clocks/observe.h"

#include <algorithm>

#include "analysis/match/messages.h"
#include "analysis/match/operations.h"

namespace waitscope::analysis {
namespace {

using trace::CollectiveOp;

void observe_messages(const MessageReader& messages, LocationId receiver, ClockObserver& observer) {
    constexpr uint64_t small_message = uint64_t{16} * 1024;
    const auto long_call =
        static_cast<Ticks>(messages.partition.definitions().ticks_per_second / 50'000);
    messages.for_each(receiver, [&](const SendSide& send, const Receive& receive) {
        const MessageCall call = messages.call_at({receiver, receive.completion});
        const bool is_prompt = call.leave - call.enter > long_call && send.bytes <= small_message &&
                               !waits_for_many(call.kind) && call.kind != CallKind::Sendrecv;
        observer.precedes({send.start.at.location, send.time}, {receiver, receive.time}, is_prompt);
    });
}

bool joins_everyone(const Operation& operation) {
    const bool is_regular = operation.op == CollectiveOp::Allreduce ||
                            operation.op == CollectiveOp::Allgather ||
                            operation.op == CollectiveOp::Alltoall;
    return operation.op == CollectiveOp::Barrier || (is_regular && operation.members.front().sent);
}

// The members leave together, at most as far apart as the last to come spent in the call.
void observe_operation(const Operation& operation, ClockObserver& observer) {
    const Synchronisation sync = synchronisation_of(operation);
    if (!sync.is_binding()) {
        return;
    }
    const std::span<const Participant> members = operation.members;
    for (const Role& role : sync.roles) {
        observer.precedes({members[role.causer].location, members[role.causer].begin},
                          {members[role.member].location, members[role.member].end}, false);
    }
    if (!joins_everyone(operation)) {
        return;
    }
    Ticks shortest = INT64_MAX;
    for (const Participant& member : members) {
        shortest = std::min(shortest, member.end - member.begin);
    }
    const Participant& first = members.front();
    for (const Participant& member : members.subspan(1)) {
        observer.precedes({first.location, first.begin}, {member.location, member.end}, false);
        observer.precedes({member.location, member.begin}, {first.location, first.end}, false);
        observer.coincide({first.location, first.end}, {member.location, member.end}, shortest);
    }
}

}  // namespace

void observe_clocks(const ClockTables& tables, const std::vector<ClockObserver*>& observers) {
    const Partition& partition = tables.partition;
    ProblemTable known_already(partition);
    const Messages messages = match_messages(partition, tables.locations, tables.calls,
                                             tables.point_to_point, known_already);
    const Table<Arrival> arrivals = gather_at_hosts(partition, tables.calls, tables.collectives);
    partition.for_each_location([&](LocationId location) {
        ClockObserver& observer = *observers[partition.locations().offset(location)];
        observe_messages({partition, tables.calls, tables.point_to_point, messages}, location,
                         observer);
        for_each_operation(
            partition.definitions(), arrivals[location], known_already[location],
            [&](const Operation& operation) { observe_operation(operation, observer); });
    });
}

}  // namespace waitscope::analysis
