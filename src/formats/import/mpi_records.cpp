#include "formats/import/mpi_records.h"

#include <deque>

#include "formats/import/import_buffer.h"
#include "store/sort.h"

namespace waitscope::formats {
namespace {

using Endpoint = MpiRecords::Endpoint;

bool is_wildcard(const Endpoint& endpoint) {
    return endpoint.sender == Endpoint::any || endpoint.tag == Endpoint::any;
}

// The messages to one receiver that it has not yet taken, by sender and tag.
class Inbox {
public:
    using Key = std::pair<uint32_t, uint32_t>;

    explicit Inbox(store::Rows<Endpoint> endpoints) {
        for (const Endpoint& endpoint : endpoints) {
            if (!is_wildcard(endpoint)) {
                Channel& channel = channels_[{endpoint.sender, endpoint.tag}];
                channel.spare += endpoint.is_send ? 1 : -1;
                if (endpoint.is_send) {
                    channel.send_times.push_back(endpoint.time);
                }
            }
        }
        std::erase_if(channels_, [](const auto& entry) { return entry.second.spare <= 0; });
    }

    void take_exactly(const Endpoint& receive) {
        if (const auto channel = channels_.find({receive.sender, receive.tag});
            channel != channels_.end()) {
            channel->second.send_times.pop_front();
        }
    }

    // The channel of the earliest message that fits, if any does.
    std::optional<Key> take_any(const Endpoint& receive, bool& has_other_sender) {
        auto earliest = channels_.end();
        for (auto entry = channels_.begin(); entry != channels_.end(); ++entry) {
            const auto [sender, tag] = entry->first;
            if ((receive.sender == Endpoint::any || receive.sender == sender) &&
                (receive.tag == Endpoint::any || receive.tag == tag)) {
                const bool is_first = earliest == channels_.end();
                has_other_sender =
                    has_other_sender || (!is_first && earliest->first.first != sender);
                if (is_first ||
                    entry->second.send_times.front() < earliest->second.send_times.front()) {
                    earliest = entry;
                }
            }
        }
        if (earliest == channels_.end()) {
            return std::nullopt;
        }
        const Key key = earliest->first;
        earliest->second.send_times.pop_front();
        if (--earliest->second.spare == 0) {
            channels_.erase(earliest);
        }
        return key;
    }

private:
    struct Channel {
        std::deque<int64_t> send_times;
        int64_t spare = 0;  // Its messages beyond those that receives name exactly.
    };

    std::map<Key, Channel> channels_;  // Only those with messages to spare.
};

}  // namespace

MpiRecords::MpiRecords(const Path& scratch)
    : store_({.in_memory = import_buffer, .mapped = import_buffer, .folder = scratch}) {}

size_t MpiRecords::add(const Event& event) {
    records_.push_back({event, false});
    return records_.size() - 1;
}

MpiRecords::CallId MpiRecords::end_call() {
    if (first_of_call_ == records_.size()) {
        return 0;
    }
    records_.back().ends_call = true;
    return std::exchange(first_of_call_, records_.size()) + 1;
}

// A receive for which no message is left was cancelled.
uint64_t MpiRecords::resolve(store::Rows<Endpoint> of_one_receiver) {
    Inbox inbox(of_one_receiver);
    uint64_t guessed = 0;
    for (const Endpoint& endpoint : of_one_receiver) {
        if (endpoint.is_send) {
            continue;
        }
        if (!is_wildcard(endpoint)) {
            inbox.take_exactly(endpoint);
            continue;
        }
        Event& event = records_[endpoint.record].event;
        auto& receive = std::get<trace::MpiIrecv>(event);
        bool has_other_sender = false;
        if (const std::optional<Inbox::Key> channel = inbox.take_any(endpoint, has_other_sender)) {
            std::tie(receive.sender, receive.tag) = *channel;
        } else {
            event = trace::MpiRequestCancelled{receive.request};
        }
        guessed += has_other_sender ? 1 : 0;
    }
    return guessed;
}

uint64_t MpiRecords::resolve_wildcards() {
    if (std::none_of(endpoints_.begin(), endpoints_.end(), is_wildcard)) {
        return 0;
    }
    store::sort(endpoints_, [](const Endpoint& a, const Endpoint& b) {
        return std::tie(a.comm, a.receiver, a.time) < std::tie(b.comm, b.receiver, b.time);
    });
    uint64_t guessed = 0;
    store::for_each_run(
        endpoints_,
        [](const Endpoint& a, const Endpoint& b) {
            return a.comm == b.comm && a.receiver == b.receiver;
        },
        [&](store::Rows<Endpoint> endpoints) {
            guessed += std::ranges::any_of(endpoints, is_wildcard) ? resolve(endpoints) : 0;
        });
    return guessed;
}

}  // namespace waitscope::formats
