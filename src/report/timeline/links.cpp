#include "report/timeline/links.h"

#include <algorithm>

namespace waitscope::report {
namespace {

// The index of the first row whose time is later than `time`. The rows must be in that order.
template <class Row, class TimeOf>
size_t first_after(const formats::Scene& scene, const store::Column<Row>& rows, TimeOf time_of,
                   Nanoseconds time) {
    return std::partition_point(
               rows.begin(), rows.end(),
               [&](const Row& row) { return scene.nanoseconds(std::invoke(time_of, row)) <= time; })
        .index();
}

// The messages that arrive at a location, in order.
class Receives {
public:
    Receives(const formats::Scene& scene, LocationId location)
        : scene_(scene),
          location_(location),
          reader_(scene.analysis().messages()),
          rows_(reader_.records.receives[location]) {}

    size_t size() const { return rows_.size(); }
    size_t first_after(Nanoseconds time) const {
        return report::first_after(scene_, rows_, &analysis::Receive::time, time);
    }
    analysis::SendRef send_of(size_t index) const {
        return reader_.messages.sends_of_receives[location_][index];
    }

    // None for a receive without a send.
    std::optional<Link> at(size_t index) const {
        const analysis::SendRef send = send_of(index);
        if (!send.is_known()) {
            return std::nullopt;
        }
        const analysis::SendSide side = reader_.side_of(location_, send);
        return Link{scene_.nanoseconds(side.time),
                    scene_.nanoseconds(rows_[index].time),
                    send.sender,
                    location_,
                    false,
                    side.bytes,
                    rows_[index].from.tag};
    }

private:
    const formats::Scene& scene_;
    LocationId location_;
    analysis::MessageReader reader_;
    const store::Column<analysis::Receive>& rows_;
};

// The launches that arrive at a stream, in order.
class LaunchedWork {
public:
    LaunchedWork(const formats::Scene& scene, LocationId location)
        : scene_(scene), location_(location), rows_(scene.scan().devices.work[location]) {}

    size_t size() const { return rows_.size(); }
    size_t first_after(Nanoseconds time) const {
        return report::first_after(scene_, rows_, &analysis::DeviceWork::start, time);
    }

    // None for work whose launch is not known.
    std::optional<Link> at(size_t index) const {
        const analysis::CallRef call =
            scene_.analysis().tables().states.launches.of(rows_.cursor(index)).launch;
        if (!call) {
            return std::nullopt;
        }
        return Link{scene_.nanoseconds(call->enter), scene_.nanoseconds(rows_[index].start),
                    call->at.location, location_, true};
    }

private:
    const formats::Scene& scene_;
    LocationId location_;
    const store::Column<analysis::DeviceWork>& rows_;
};

struct LinkSearch {
    Nanoseconds from;
    Nanoseconds to;
    size_t most;
    Links found{};

    // It stops once it has more than `most`.
    template <class Arrivals>
    void add_arriving(const Arrivals& arrivals) {
        const size_t end = arrivals.first_after(to);
        size_t index = arrivals.first_after(from - 1);
        for (; index < end && found.shown.size() <= most; ++index) {
            if (const std::optional<Link> link = arrivals.at(index)) {
                found.shown.push_back(*link);
            }
        }
        found.left_out += end - index;
    }

    template <class Arrivals>
    void add_arriving_later(const Arrivals& arrivals) {
        constexpr size_t longest_queue = 16384;
        const size_t first = arrivals.first_after(to);
        for (size_t index = first; index < std::min(arrivals.size(), first + longest_queue);
             ++index) {
            const std::optional<Link> link = arrivals.at(index);
            if (link && link->sent > to) {
                break;
            }
            if (link && link->sent >= from) {
                found.shown.push_back(*link);
            }
        }
    }
};

// A receive names its send, and not the other way round. It is usually soon after the send, and
// before it only if the clocks disagree.
std::optional<Link> link_of_send(const formats::Scene& scene, analysis::SendRef ref) {
    const analysis::Send& send = scene.scan().point_to_point.sends[ref.sender][ref.index];
    if (!scene.definitions().processes.ids().contains(send.to.peer)) {
        return std::nullopt;
    }
    for (const LocationId receiver : scene.partition().locations_of(send.to.peer)) {
        const Receives receives(scene, receiver);
        const size_t first = receives.first_after(scene.nanoseconds(send.time) - 1);
        for (size_t passed = 0; passed < receives.size(); ++passed) {
            const size_t index = (first + passed) % receives.size();
            if (const analysis::SendRef other = receives.send_of(index);
                other.sender == ref.sender && other.index == ref.index) {
                return receives.at(index);
            }
        }
    }
    return std::nullopt;
}

void add_sent(const formats::Scene& scene, LocationId location, const LinkSearch& window,
              std::vector<Link>& links) {
    const store::Column<analysis::Send>& sends = scene.scan().point_to_point.sends[location];
    const size_t first = first_after(scene, sends, &analysis::Send::time, window.from - 1);
    const size_t end = first_after(scene, sends, &analysis::Send::time, window.to);
    for (size_t index = first; index < std::min(end, first + window.most); ++index) {
        if (const auto link = link_of_send(scene, {location, static_cast<uint32_t>(index)})) {
            links.push_back(*link);
        }
    }
}

// A call names only the last piece of work that it has launched, and a graph has several. So that
// one says how far the streams have to be searched.
void add_launched(const formats::Scene& scene, LocationId location, const LinkSearch& window,
                  std::vector<Link>& links) {
    const store::Column<analysis::DeviceCall>& calls = scene.scan().devices.calls[location];
    const size_t end = first_after(scene, calls, &analysis::DeviceCall::enter, window.to);
    Nanoseconds last = -1;
    for (size_t index = first_after(scene, calls, &analysis::DeviceCall::enter, window.from - 1);
         index < end; ++index) {
        const analysis::WorkRef work =
            scene.analysis().tables().states.launches.of(calls.cursor(index)).launched;
        last = work ? std::max(last, scene.nanoseconds(work->end)) : last;
    }
    const size_t full = links.size() + window.most;
    const analysis::Partition& partition = scene.partition();
    for (const LocationId stream : partition.locations_of(partition.process_of(location))) {
        const LaunchedWork work(scene, stream);
        const size_t after_last = work.first_after(last);
        for (size_t index = work.first_after(window.from - 1);
             index < after_last && links.size() < full; ++index) {
            const std::optional<Link> link = work.at(index);
            if (link && link->from == location && window.from <= link->sent &&
                link->sent <= window.to) {
                links.push_back(*link);
            }
        }
    }
}

}  // namespace

size_t count_arrivals(const formats::Scene& scene, LocationId location) {
    return Receives(scene, location).size() + LaunchedWork(scene, location).size();
}

Links links_in(const formats::Scene& scene, LocationId location, Nanoseconds from, Nanoseconds to,
               size_t most) {
    LinkSearch search{from, to, most};
    search.add_arriving(Receives(scene, location));
    search.add_arriving_later(Receives(scene, location));
    search.add_arriving(LaunchedWork(scene, location));
    search.add_arriving_later(LaunchedWork(scene, location));
    Links& links = search.found;
    if (links.shown.size() > most) {
        return {{}, links.left_out + links.shown.size()};
    }
    std::ranges::stable_sort(links.shown, {}, &Link::received);
    return std::move(links);
}

std::vector<Link> links_with_an_end_in(const formats::Scene& scene, LocationId location,
                                       Nanoseconds from, Nanoseconds to, size_t most) {
    LinkSearch search{from, to, most};
    search.add_arriving(Receives(scene, location));
    search.add_arriving(LaunchedWork(scene, location));
    std::vector<Link> links = std::move(search.found.shown);
    // A message to itself that is also sent in the window would be found twice.
    std::erase_if(links,
                  [&](const Link& link) { return link.from == location && link.sent >= from; });
    add_sent(scene, location, search, links);
    add_launched(scene, location, search, links);
    return links;
}

}  // namespace waitscope::report
