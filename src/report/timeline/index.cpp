#include "report/timeline/index.h"

#include <fmt/format.h>

#include <algorithm>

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

std::string TimelineIndex::times_of_regions(const Window& window) const {
    const LocationId location = window.locations.front();
    std::vector<const Pyramid*> depths;
    for (const auto& [track, pyramid] : tracks_[location]) {
        if (track >= track::first_depth && track < track::first_counter) {
            depths.push_back(&pyramid);
        }
    }
    std::vector<std::string> entries;
    for (const auto& [region, time] :
         own_times(depths, scene_.waits(location), window.from, window.to)) {
        entries.push_back(fmt::format("[{},{},{}]", region, time.all, time.waiting));
    }
    return fmt::format("[{}]", fmt::join(entries, ","));
}

std::string TimelineIndex::outer_waits(const Window& window) const {
    const store::Column<WaitSpan>& waits = scene_.waits(window.locations.front());
    const auto first = std::ranges::lower_bound(waits, window.from, {}, &WaitSpan::start);
    const auto end = std::ranges::upper_bound(waits, window.to, {}, &WaitSpan::start);
    return first < end ? fmt::format("[{},{}]", first->start, end[-1].start) : "[]";
}

}  // namespace waitscope::report
