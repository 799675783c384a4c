#pragma once

#include <map>
#include <variant>

#include "store/column.h"
#include "trace/events.h"

namespace waitscope::formats {

// The MPI records of a capture's calls. A CommRef in them is an index into `communicators`.
class MpiRecords {
public:
    using Event = std::variant<trace::MpiSend, trace::MpiIsend, trace::MpiIrecvRequest,
                               trace::MpiCollectiveBegin, trace::NonBlockingCollectiveRequest,
                               // The rest lie at the end of their call.
                               trace::MpiRecv, trace::MpiIrecv, trace::MpiIsendComplete,
                               trace::MpiRequestCancelled, trace::MpiCollectiveEnd,
                               trace::NonBlockingCollectiveComplete>;

    // One call's records. 0 is none.
    using CallId = uint64_t;

    struct Communicator {
        std::string name;
        uint32_t size = 0;
        std::map<uint32_t, uint32_t>
            world_ranks{};  // By its own ranks, as far as files have told them.
    };

    // One end of a message. Its ranks are those of its communicator.
    struct Endpoint {
        static constexpr uint32_t any = UINT32_MAX;

        int64_t time;  // When it was sent or posted, on the wall clock.
        trace::CommRef comm;
        uint32_t sender;
        uint32_t receiver;
        uint32_t tag;
        bool is_send;
        // Of a receive that has a request.
        size_t record = 0;
        int64_t completed = 0;
    };

    struct Wildcards {
        uint64_t guessed = 0;    // Another rank's message would have done too.
        uint64_t cancelled = 0;  // No message was left.
    };

    explicit MpiRecords(const Path& scratch);

    // Returns its index.
    size_t add(const Event& event);
    // Makes a call of the records since the last one.
    CallId end_call();
    void note(const Endpoint& endpoint) { endpoints_.push_back(endpoint); }

    // Gives each receive from any source or with any tag the earliest message that no other receive
    // needs.
    Wildcards resolve_wildcards();

    // Calls visit(event) for those at the call's start, or for those at its end.
    template <class Visit>
    void for_each(CallId call, bool at_end, Visit&& visit) const {
        constexpr size_t first_at_end = 5;
        static_assert(
            std::is_same_v<std::variant_alternative_t<first_at_end, Event>, trace::MpiRecv>);
        for (size_t index = call - 1; call != 0; ++index) {
            const Record& record = records_[index];
            if ((record.event.index() >= first_at_end) == at_end) {
                std::visit(visit, record.event);
            }
            if (record.ends_call) {
                return;
            }
        }
    }

    std::vector<Communicator> communicators;

private:
    struct Record {
        Event event;
        bool ends_call;
    };

    void resolve(store::Rows<Endpoint> of_one_receiver, Wildcards& wildcards);

    store::Store store_;
    store::Column<Record> records_{store_};
    store::Column<Endpoint> endpoints_{store_};
    size_t first_of_call_ = 0;
};

}  // namespace waitscope::formats
