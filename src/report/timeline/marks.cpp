#include "report/timeline/marks.h"

#include <algorithm>

#include "base/text.h"

namespace waitscope::report {
namespace {

// Keeps a window with many waits from taking quadratic time.
constexpr size_t longest_look_back = 256;

struct Waiting {
    Nanoseconds total = 0;
    const WaitSpan* longest = nullptr;
};

Waiting waiting_since(std::span<const WaitSpan> waits, Nanoseconds since) {
    Waiting waiting;
    Nanoseconds longest = 0;
    for (auto wait = waits.rbegin(); wait != waits.rend() && wait->end > since; ++wait) {
        const Nanoseconds length = wait->end - std::max(wait->start, since);
        waiting.total += length;
        if (length > longest) {
            longest = length;
            waiting.longest = &*wait;
        }
    }
    return waiting;
}

}  // namespace

Marks marks_of(const formats::Scene& scene, LocationId location) {
    const analysis::LocationDetails& details = scene.details(location);
    Marks marks{details.waits, {}};
    for (WaitSpan& wait : marks.waits) {
        wait.start = scene.nanoseconds(wait.start);
        wait.end = scene.nanoseconds(wait.end);
    }
    std::erase_if(marks.waits, [](const WaitSpan& wait) { return wait.end <= wait.start; });
    marks.links.reserve(details.received.size() + details.launches.size());
    for (const analysis::Message& message : details.received) {
        marks.links.push_back({scene.nanoseconds(message.send.time),
                               scene.nanoseconds(message.receive.time), message.send.location,
                               false});
    }
    for (const analysis::Launch& launch : details.launches) {
        marks.links.push_back({scene.nanoseconds(launch.call.time),
                               scene.nanoseconds(launch.work.time), launch.call.location, true});
    }
    std::stable_sort(marks.links.begin(), marks.links.end(),
                     [](const Link& a, const Link& b) { return a.received < b.received; });
    return marks;
}

MarkTable::MarkTable(const profile::Profile& profile)
    : waits_(profile.locations.size()), links_(profile.locations.size()) {
    for (const profile::Location& location : profile.locations) {
        kinds_.push_back(location.kind);
        ranks_.push_back(location.rank);
    }
    for (const profile::Metric& metric : profile.metrics) {
        const bool is_of_all = contains(metric.name, "barrier") || contains(metric.name, "nxn");
        const Meeting of_all =
            metric.name.starts_with("mpi_") ? Meeting::OfRanks : Meeting::OfThreads;
        meetings_.push_back(is_of_all ? of_all : Meeting::OfTwo);
    }
}

void MarkTable::set(LocationId location, std::span<const WaitSpan> waits,
                    std::span<const Link> links) {
    waits_[location] = waits;
    links_[location] = links;
}

std::span<const Link> MarkTable::links(LocationId location, Nanoseconds from,
                                       Nanoseconds to) const {
    const std::span<const Link> all = links_[location];
    const auto first = std::partition_point(all.begin(), all.end(),
                                            [&](const Link& link) { return link.received < from; });
    return {first, std::partition_point(first, all.end(),
                                        [&](const Link& link) { return link.received <= to; })};
}

std::vector<Link> MarkTable::links_beyond(LocationId location, Nanoseconds from,
                                          Nanoseconds to) const {
    constexpr size_t longest_queue = 16384;
    const std::span<const Link> later = links(location, to + 1, INT64_MAX);
    std::vector<Link> found;
    for (const Link& link : later.first(std::min(later.size(), longest_queue))) {
        if (link.sent > to) {
            break;
        }
        if (link.sent >= from) {
            found.push_back(link);
        }
    }
    return found;
}

const WaitSpan* MarkTable::find_wait(LocationId location, const Span& span) const {
    const std::span<const WaitSpan> all = waits_[location];
    const auto found = std::partition_point(
        all.begin(), all.end(), [&](const WaitSpan& wait) { return wait.start < span.start; });
    return span.is_block == 0 && found != all.end() && found->start == span.start ? &*found
                                                                                  : nullptr;
}

Nanoseconds MarkTable::last_in_step(std::span<const WaitSpan> earlier, LocationId self,
                                    LocationId other) const {
    const Meeting of_all = ranks_[self] == ranks_[other] ? Meeting::OfThreads : Meeting::OfRanks;
    const std::span<const WaitSpan> recent =
        earlier.last(std::min(earlier.size(), longest_look_back));
    for (auto wait = recent.rbegin(); wait != recent.rend(); ++wait) {
        if (wait->causer == other || meetings_[wait->metric] == of_all) {
            return wait->end;
        }
    }
    return recent.size() < earlier.size() ? recent.front().start : 0;
}

// A stream does not run beside its host but for it, so there only the wait's own time counts.
Lead MarkTable::lead_of(LocationId location, const WaitSpan& wait) const {
    const std::span<const WaitSpan> own(waits_[location].data(), &wait);
    const std::span<const WaitSpan> all_theirs = waits_[wait.causer];
    const auto ended_by = [&](Nanoseconds time) {
        return std::span(
            all_theirs.begin(),
            std::partition_point(all_theirs.begin(), all_theirs.end(),
                                 [&](const WaitSpan& other) { return other.end <= time; }));
    };
    const bool are_threads = kinds_[location] == trace::LocationKind::Thread &&
                             kinds_[wait.causer] == trace::LocationKind::Thread;
    const Nanoseconds since =
        are_threads ? std::max(last_in_step(own, location, wait.causer),
                               last_in_step(ended_by(wait.start), wait.causer, location))
                    : wait.start;
    const Waiting theirs = waiting_since(ended_by(wait.end), since);
    const Nanoseconds their_work = wait.end - since - theirs.total;
    const Nanoseconds own_work = wait.start - since - waiting_since(own, since).total;
    const bool is_from_waiting = theirs.total > their_work - own_work && theirs.longest != &wait;
    return {since, is_from_waiting ? theirs.longest : nullptr};
}

}  // namespace waitscope::report
