#include "report/timeline/links.h"

#include <algorithm>

namespace waitscope::report {
namespace {

struct LinkSearch {
    Nanoseconds from;
    Nanoseconds to;
    size_t most;
    Links found{};

    // `rows` are in order of arrival(row). link_at(index) gives none for a row without a partner.
    template <class Rows, class Arrival, class LinkAt>
    void add(const Rows& rows, Arrival arrival, LinkAt link_at) {
        const auto first_after = [&](Nanoseconds time) {
            return std::partition_point(rows.begin(), rows.end(),
                                        [&](const auto& row) { return arrival(row) <= time; })
                .index();
        };
        const size_t end = first_after(to);
        size_t index = first_after(from - 1);
        for (; index < end && found.shown.size() <= most; ++index) {
            if (const std::optional<Link> link = link_at(index)) {
                found.shown.push_back(*link);
            }
        }
        found.left_out += end - index;

        constexpr size_t longest_queue = 16384;
        for (index = end; index < std::min(rows.size(), end + longest_queue); ++index) {
            const std::optional<Link> link = link_at(index);
            if (link && link->sent > to) {
                break;
            }
            if (link && link->sent >= from) {
                found.shown.push_back(*link);
            }
        }
    }
};

void add_messages(const formats::Scene& scene, LocationId location, LinkSearch& search) {
    const analysis::MessageReader reader = scene.analysis().messages();
    const auto& receives = reader.records.receives[location];
    const auto arrival = [&](const analysis::Receive& receive) {
        return scene.nanoseconds(receive.time);
    };
    search.add(receives, arrival, [&](size_t index) -> std::optional<Link> {
        const analysis::SendRef send = reader.messages.sends_of_receives[location][index];
        if (!send.is_known()) {
            return std::nullopt;
        }
        return Link{scene.nanoseconds(reader.side_of(location, send).time),
                    arrival(receives[index]), send.sender, false};
    });
}

void add_launches(const formats::Scene& scene, LocationId location, LinkSearch& search) {
    const auto& work = scene.scan().devices.work[location];
    const analysis::Launches& launches = scene.analysis().tables().states.launches;
    const auto arrival = [&](const analysis::DeviceWork& piece) {
        return scene.nanoseconds(piece.start);
    };
    search.add(work, arrival, [&](size_t index) -> std::optional<Link> {
        const analysis::CallRef call = launches.of(work.cursor(index)).launch;
        if (!call) {
            return std::nullopt;
        }
        return Link{scene.nanoseconds(call->enter), arrival(work[index]), call->at.location, true};
    });
}

}  // namespace

size_t count_arrivals(const formats::Scene& scene, LocationId location) {
    return scene.scan().point_to_point.receives[location].size() +
           scene.scan().devices.work[location].size();
}

Links links_in(const formats::Scene& scene, LocationId location, Nanoseconds from, Nanoseconds to,
               size_t most) {
    LinkSearch search{from, to, most};
    add_messages(scene, location, search);
    add_launches(scene, location, search);
    Links& links = search.found;
    if (links.shown.size() > most) {
        return {{}, links.left_out + links.shown.size()};
    }
    std::ranges::stable_sort(links.shown, {}, &Link::received);
    return std::move(links);
}

}  // namespace waitscope::report
