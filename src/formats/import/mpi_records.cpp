#include "formats/import/mpi_records.h"

#include <array>
#include <set>

#include "formats/import/import_buffer.h"
#include "store/sort.h"

namespace waitscope::formats {
namespace {

using Endpoint = MpiRecords::Endpoint;

bool is_wildcard(const Endpoint& endpoint) {
    return endpoint.sender == Endpoint::any || endpoint.tag == Endpoint::any;
}

// The messages to one receiver that it has not yet taken.
class Inbox {
public:
    using Key = std::pair<uint32_t, uint32_t>;  // The sender and the tag.

    Inbox(store::Rows<Endpoint> endpoints, store::Store& store) : by_channel_(store) {
        for (const Endpoint& endpoint : endpoints) {
            if (is_wildcard(endpoint)) {
                ++lacking_;
            } else {
                by_channel_.push_back(endpoint);
            }
        }
        // A channel's sends come before its receives, and keep their order.
        store::sort(by_channel_, [](const Endpoint& a, const Endpoint& b) {
            return std::pair(key_of(a), !a.is_send) < std::pair(key_of(b), !b.is_send);
        });
        store::for_each_run(
            by_channel_,
            [](const Endpoint& a, const Endpoint& b) { return key_of(a) == key_of(b); },
            [&](store::Rows<Endpoint> channel) { add_channel(channel); });
    }

    void take_exactly(const Endpoint& receive) {
        if (const auto channel = channels_.find(key_of(receive)); channel != channels_.end()) {
            withdraw(channel->first, channel->second);
            ++channel->second.next_send;
            offer(channel->first, channel->second);
        }
    }

    // The channel of the earliest message that fits, or none for a receive that was cancelled.
    // Clocks may be off, so a message is too late only while there are too few for all.
    std::optional<Key> take_any(const Endpoint& receive) {
        const auto earliest = first_offer(receive);
        if (!fits(earliest, receive) || (lacking_ > 0 && earliest->time > receive.completed)) {
            --lacking_;
            return std::nullopt;
        }
        const Key key = earliest->channel;
        Channel& channel = channels_.at(key);
        withdraw(key, channel);
        ++channel.next_send;
        if (--channel.spare > 0) {
            offer(key, channel);
        } else {
            channels_.erase(key);
        }
        return key;
    }

    bool has_several_senders(const Endpoint& receive) const {
        if (receive.sender != Endpoint::any || channels_.empty()) {
            return false;
        }
        if (receive.tag == Endpoint::any) {
            return channels_.begin()->first.first != channels_.rbegin()->first.first;
        }
        const auto earliest = first_offer(receive);
        return fits(earliest, receive) && fits(std::next(earliest), receive);
    }

private:
    struct Channel {
        size_t next_send;  // In by_channel_.
        size_t spare;      // Its messages beyond those that receives name exactly.
    };

    // A channel's next message, under one of the three kinds of wildcard that it fits.
    struct Offer {
        Key wildcard;
        int64_t time;
        Key channel;

        bool operator<(const Offer& other) const {
            return std::tie(wildcard, time, channel) <
                   std::tie(other.wildcard, other.time, other.channel);
        }
    };

    static Key key_of(const Endpoint& endpoint) { return {endpoint.sender, endpoint.tag}; }

    void add_channel(store::Rows<Endpoint> endpoints) {
        const auto sends = static_cast<size_t>(std::count_if(
            endpoints.begin(), endpoints.end(), [](const Endpoint& each) { return each.is_send; }));
        if (const size_t receives = endpoints.size() - sends; sends > receives) {
            const Key key = key_of(endpoints.front());
            offer(key, channels_[key] = {endpoints.first.index(), sends - receives});
            lacking_ -= static_cast<int64_t>(sends - receives);
        }
    }

    std::array<Offer, 3> offers_of(Key key, const Channel& channel) const {
        constexpr uint32_t any = Endpoint::any;
        const int64_t time = by_channel_[channel.next_send].time;
        return {{{{key.first, any}, time, key},
                 {{any, key.second}, time, key},
                 {{any, any}, time, key}}};
    }

    void offer(Key key, const Channel& channel) {
        for (const Offer& each : offers_of(key, channel)) {
            offers_.insert(each);
        }
    }

    void withdraw(Key key, const Channel& channel) {
        for (const Offer& each : offers_of(key, channel)) {
            offers_.erase(each);
        }
    }

    std::set<Offer>::const_iterator first_offer(const Endpoint& receive) const {
        return offers_.lower_bound({key_of(receive), INT64_MIN, {}});
    }

    bool fits(std::set<Offer>::const_iterator found, const Endpoint& receive) const {
        return found != offers_.end() && found->wildcard == key_of(receive);
    }

    store::Column<Endpoint> by_channel_;
    std::map<Key, Channel> channels_;  // Only those with messages to spare.
    std::set<Offer> offers_;
    int64_t lacking_ = 0;  // By how many the wildcards outnumber the messages to spare.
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

void MpiRecords::resolve(store::Rows<Endpoint> of_one_receiver, Wildcards& wildcards) {
    Inbox inbox(of_one_receiver, store_);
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
        wildcards.guessed += inbox.has_several_senders(endpoint) ? 1 : 0;
        if (const std::optional<Inbox::Key> channel = inbox.take_any(endpoint)) {
            std::tie(receive.sender, receive.tag) = *channel;
        } else {
            event = trace::MpiRequestCancelled{receive.request};
            ++wildcards.cancelled;
        }
    }
}

MpiRecords::Wildcards MpiRecords::resolve_wildcards() {
    if (std::none_of(endpoints_.begin(), endpoints_.end(), is_wildcard)) {
        return {};
    }
    store::sort(endpoints_, [](const Endpoint& a, const Endpoint& b) {
        return std::tie(a.comm, a.receiver, a.time) < std::tie(b.comm, b.receiver, b.time);
    });
    Wildcards wildcards;
    store::for_each_run(
        endpoints_,
        [](const Endpoint& a, const Endpoint& b) {
            return a.comm == b.comm && a.receiver == b.receiver;
        },
        [&](store::Rows<Endpoint> endpoints) {
            if (std::ranges::any_of(endpoints, is_wildcard)) {
                resolve(endpoints, wildcards);
            }
        });
    return wildcards;
}

}  // namespace waitscope::formats
