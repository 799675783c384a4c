#include "formats/otf1/mpi_events.h"

#include <fmt/core.h>

#include "formats/import/groups.h"

namespace waitscope::formats::otf1 {

void MpiEvents::add(uint64_t time, const Record& event, Purpose call) {
    const std::string_view kind = event.kind();
    if (kind == "COP" || kind == "COPB") {
        begin_collective(time, event);
    } else if (kind == "COPE") {
        end_collective(time);
    } else if (const std::optional<Message> message = message_of(event); message && kind == "S") {
        send(time, *message, call);
    } else if (message) {
        receive(time, *message, call);
    }
}

void MpiEvents::before_leave(uint64_t time, Purpose call) {
    end_collective(time);
    if (call == Purpose::PostsReceive) {
        file_.write(time, trace::MpiIrecvRequest{++last_request_});
        if (const std::optional<uint64_t> given_up = receives_.post(last_request_)) {
            file_.write(time, trace::MpiRequestCancelled{*given_up});
        }
    } else if (call == Purpose::WaitsForOne || call == Purpose::WaitsForAll) {
        complete_sends(time, call);
    }
    has_call_received_ = false;
}

// A receive without a message was from MPI_PROC_NULL, or was cancelled.
void MpiEvents::finish(uint64_t time) {
    for (const uint64_t request : receives_.all()) {
        file_.write(time, trace::MpiRequestCancelled{request});
    }
}

const Catalog::Comm* MpiEvents::comm_of(const Record& event) {
    const Catalog::Comm& comm = conversion_.catalog.comm(event.number("C"));
    if (conversion_.catalog.rank_in(comm, thread_)) {
        return &comm;
    }
    conversion_.problems.note(trace::ProblemKind::UnusableRecord, [&] {
        return fmt::format("process {} uses a communicator that it is no member of", thread_);
    });
    return nullptr;
}

std::optional<MpiEvents::Message> MpiEvents::message_of(const Record& event) {
    const Catalog::Comm* comm = comm_of(event);
    if (comm == nullptr) {
        return std::nullopt;
    }
    if (const std::optional<uint32_t> peer = conversion_.catalog.rank_in(*comm, event.subject())) {
        return Message{*peer, comm->ref, static_cast<uint32_t>(event.number("T")),
                       event.number("L")};
    }
    conversion_.problems.note(trace::ProblemKind::UnusableRecord, [&] {
        return fmt::format("a message's partner, process {}, is not in its communicator",
                           event.subject());
    });
    return std::nullopt;
}

void MpiEvents::send(uint64_t time, const Message& message, Purpose call) {
    const auto [peer, comm, tag, bytes] = message;
    if (call == Purpose::StartsSend) {
        file_.write(time, trace::MpiIsend{peer, comm, tag, bytes, ++last_request_});
        sends_.post(last_request_);
    } else {
        file_.write(time, trace::MpiSend{peer, comm, tag, bytes});
    }
}

// A persistent receive has no request, since OTF does not tell its start from a send's.
void MpiEvents::receive(uint64_t time, const Message& message, Purpose call) {
    const auto [peer, comm, tag, bytes] = message;
    const bool completes =
        call == Purpose::WaitsForOne || call == Purpose::WaitsForAll || call == Purpose::Tests;
    uint64_t& last = last_received_[{comm, peer}];
    if (const std::optional<uint64_t> request =
            completes ? receives_.take_one(last) : std::nullopt) {
        file_.write(time, trace::MpiIrecv{peer, comm, tag, bytes, last = *request});
    } else {
        file_.write(time, trace::MpiRecv{peer, comm, tag, bytes});
        // A later message on this channel must not get an older request, and so overtake this one.
        receives_.end_batch();
    }
    has_call_received_ = true;
}

// Only a wait that receives nothing is sure to be for sends. Any other might be blamed on a late
// receiver that it did not wait for.
void MpiEvents::complete_sends(uint64_t time, Purpose call) {
    if (has_call_received_) {
        const bool may_have_sends = call == Purpose::WaitsForAll && sends_.is_batch_open();
        conversion_.mixed_waits += may_have_sends ? 1 : 0;
        sends_.end_batch();
    } else if (call == Purpose::WaitsForAll) {
        for (const uint64_t request : sends_.take_batch()) {
            file_.write(time, trace::MpiIsendComplete{request});
        }
    } else if (const std::optional<uint64_t> request = sends_.take_one()) {
        file_.write(time, trace::MpiIsendComplete{*request});
    }
}

void MpiEvents::begin_collective(uint64_t time, const Record& event) {
    end_collective(time);
    const Catalog::Comm* comm = comm_of(event);
    const auto name = conversion_.definitions.collectives.find(event.subject());
    if (comm == nullptr || name == conversion_.definitions.collectives.end()) {
        return;
    }
    const uint32_t root =
        conversion_.catalog.rank_in(*comm, event.number("RT")).value_or(trace::no_root);
    collective_ = {collective_named(name->second), comm->ref, root, event.number("S"),
                   event.number("R")};
    file_.write(time, trace::MpiCollectiveBegin{});
}

// Before OTF 1.5 a collective had one record, and it ends with its function.
void MpiEvents::end_collective(uint64_t time) {
    if (collective_) {
        file_.write(time, *collective_);
        collective_.reset();
    }
}

}  // namespace waitscope::formats::otf1
