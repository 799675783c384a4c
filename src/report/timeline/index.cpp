#include "report/timeline/index.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/timeline/links.h"
#include "report/timeline/own_times.h"
#include "report/timeline/tracks.h"

namespace waitscope::report {

TimelineIndex::TimelineIndex(const formats::Scene& scene)
    : scene_(scene), tracks_(scene.definitions().locations.size()) {
    scene.partition().for_each_location([&](LocationId location) {
        read_tracks(scene, location, [&](size_t track, const Span& span) {
            tracks_[location].try_emplace(track, scene.partition().store()).first->second.add(span);
        });
        for (auto& [track, pyramid] : tracks_[location]) {
            pyramid.finish();
        }
    });
}

std::string TimelineIndex::window(const Window& window) const {
    // More arrows than this hide what they point at.
    constexpr size_t most_links = 8000;
    std::vector<Piece> pieces(window.locations.size());
    analysis::parallel_for(pieces.size(), [&](size_t index) {
        Piece& piece = pieces[index];
        piece = {window.locations[index], window.from, window.to, window.resolution,
                 most_links / pieces.size()};
        for (const auto& [track, pyramid] : tracks_[piece.location]) {
            piece.tracks.resize(track + 1);
            piece.tracks[track] = pyramid.window(window.from, window.to, window.resolution);
        }
    });
    return fmt::format("[{}]", fmt::join(pieces_as_json(scene_, std::move(pieces)), ","));
}

void TimelineIndex::write_regions(JsonWriter& json, LocationId location,
                                  const Window& window) const {
    std::vector<const Pyramid*> depths;
    for (const auto& [track, pyramid] : tracks_[location]) {
        if (track >= track::first_depth && track < track::first_counter) {
            depths.push_back(&pyramid);
        }
    }
    json.array(
        own_times(depths, scene_.waits(location), scene_.unfed(location), window.from, window.to),
        [&](const auto& entry) {
            json.tuple(entry.first, entry.second.all, entry.second.without_work);
        });
}

std::string TimelineIndex::times_of_regions(const Window& window) const {
    return as_json(
        [&](JsonWriter& json) { write_regions(json, window.locations.front(), window); });
}

std::string TimelineIndex::contents(const Window& window) const {
    std::vector<std::string> rows(window.locations.size());
    analysis::parallel_for(rows.size(), [&](size_t index) {
        const LocationId location = window.locations[index];
        rows[index] = as_json([&](JsonWriter& json) {
            json.object([&] {
                json.key("location").value(raw(location));
                write_regions(json.key("regions"), location, window);
                json.key("waits").array(
                    waiting_by_pattern(scene_.waits(location), window.from, window.to),
                    [&](const auto& entry) { json.tuple(raw(entry.first), entry.second); });
            });
        });
    });
    return fmt::format("[{}]", fmt::join(rows, ","));
}

std::string TimelineIndex::links(const Window& window) const {
    constexpr size_t most_links = 256;
    const std::vector<Link> links =
        links_with_an_end_in(scene_, window.locations.front(), window.from, window.to, most_links);
    return as_json([&](JsonWriter& json) {
        json.array(links, [&](const Link& link) {
            json.object([&] {
                json.key("sent").value(link.sent);
                json.key("received").value(link.received);
                json.key("from").value(raw(link.from));
                json.key("to").value(raw(link.to));
                json.key("isLaunch").value(link.is_launch);
                json.key("bytes").value(link.bytes);
                json.key("tag").value(link.tag);
            });
        });
    });
}

std::string TimelineIndex::outer_waits(const Window& window) const {
    const store::Column<WaitSpan>& waits = scene_.waits(window.locations.front());
    const auto first = std::ranges::lower_bound(waits, window.from, {}, &WaitSpan::start);
    const auto end = std::ranges::upper_bound(waits, window.to, {}, &WaitSpan::start);
    return first < end ? fmt::format("[{},{}]", first->start, end[-1].start) : "[]";
}

}  // namespace waitscope::report
