#include "analysis/clocks/observe.h"

#include <algorithm>

#include "analysis/match/operations.h"

namespace waitscope::analysis {
namespace {

using trace::CollectiveOp;

void observe_messages(const Partition& partition, const Received& received,
                      ClockObserver& observer) {
    constexpr uint64_t small_message = uint64_t{16} * 1024;
    const auto long_call = static_cast<Ticks>(partition.definitions().ticks_per_second / 50'000);
    for (size_t index = 0; index < received.size(); ++index) {
        if (received.has_send(index)) {
            const SendSide send = received.send(index);
            const ReceiveSide receive = received.receive(index);
            const Site& call = receive.completion;
            const bool is_prompt = call.leave - call.enter > long_call &&
                                   send.bytes <= small_message && !waits_for_many(call.kind) &&
                                   call.kind != CallKind::Sendrecv;
            observer.precedes({send.start.place.location, send.time},
                              {call.place.location, receive.time}, is_prompt);
        }
    }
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
    const std::span<const Member> members = operation.members;
    for (const Role& role : sync.roles) {
        observer.precedes({members[role.causer].location, members[role.causer].begin},
                          {members[role.member].location, members[role.member].end}, false);
    }
    if (!joins_everyone(operation)) {
        return;
    }
    Ticks shortest = INT64_MAX;
    for (const Member& member : members) {
        shortest = std::min(shortest, member.end - member.begin);
    }
    const Member& first = members.front();
    for (const Member& member : members.subspan(1)) {
        observer.precedes({first.location, first.begin}, {member.location, member.end}, false);
        observer.precedes({member.location, member.begin}, {first.location, first.end}, false);
        observer.coincide({first.location, first.end}, {member.location, member.end}, shortest);
    }
}

}  // namespace

void observe_clocks(Partition& partition, const std::vector<ClockObserver*>& observers) {
    const auto observer_of = [&](const Timeline& timeline) -> ClockObserver& {
        return *observers[partition.locations().offset(timeline.location)];
    };
    pair_messages(partition, Leftovers::Ignore,
                  [&](const Timeline& timeline, const Received& received) {
                      observe_messages(partition, received, observer_of(timeline));
                  });
    assemble_operations(partition, Leftovers::Ignore, [&](const Timeline& host, auto operations) {
        for (const HostedOperation& hosted : operations) {
            observe_operation(hosted.operation, observer_of(host));
        }
    });
}

}  // namespace waitscope::analysis
