#include "report/timeline/index.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/partition.h"
#include "base/temporary.h"
#include "report/timeline/own_times.h"
#include "report/timeline/tracks.h"

namespace waitscope::report {

TimelineIndex::TimelineIndex(const formats::Scene& scene)
    : file_(temporary_root()),
      tracks_(scene.definitions().locations.size()),
      marks_(scene.result().profile) {
    IdVector<LocationId, std::pair<IndexFile::List<WaitSpan>, IndexFile::List<Link>>> lists(
        tracks_.size());
    analysis::parallel_for(tracks_.size(), [&](size_t index) {
        const auto location = id_at<LocationId>(index);
        const Marks marks = marks_of(scene, location);
        lists[location] = {file_.append(marks.waits), file_.append(marks.links)};
        std::vector<std::optional<Pyramid>> pyramids;
        read_tracks(scene, location, marks.waits, [&](size_t track, const Span& span) {
            pyramids.resize(std::max(pyramids.size(), track + 1));
            std::optional<Pyramid>& pyramid = pyramids[track];
            (pyramid ? *pyramid : pyramid.emplace()).add(file_, span);
        });
        for (size_t track = 0; track < pyramids.size(); ++track) {
            if (std::optional<Pyramid>& pyramid = pyramids[track]) {
                pyramid->finish(file_);
                tracks_[location].emplace_back(track, std::move(*pyramid));
            }
        }
    });
    file_.map();
    for (const LocationId location : lists.ids()) {
        marks_.set(location, file_[lists[location].first], file_[lists[location].second]);
    }
}

std::string TimelineIndex::window(const Window& window) const {
    // More arrows than this hide what they point at.
    constexpr size_t most_links = 8000;
    std::vector<std::string> texts(window.locations.size());
    analysis::parallel_for(texts.size(), [&](size_t index) {
        Piece piece{window.locations[index], window.from, window.to, window.resolution,
                    most_links / texts.size()};
        for (const auto& [track, pyramid] : tracks_[piece.location]) {
            piece.tracks.resize(track + 1);
            piece.tracks[track] = pyramid.window(file_, window.from, window.to, window.resolution);
        }
        JsonWriter json([&](std::string_view text) { texts[index] += text; });
        write_piece(json, piece, marks_);
        json.finish();
    });
    return fmt::format("[{}]", fmt::join(texts, ","));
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
         own_times(file_, depths, marks_.waits(location), window.from, window.to)) {
        entries.push_back(fmt::format("[{},{},{}]", region, time.all, time.waiting));
    }
    return fmt::format("[{}]", fmt::join(entries, ","));
}

std::string TimelineIndex::outer_waits(const Window& window) const {
    const std::span<const WaitSpan> waits = marks_.waits(window.locations.front());
    const auto first = std::ranges::lower_bound(waits, window.from, {}, &WaitSpan::start);
    const auto end = std::ranges::upper_bound(waits, window.to, {}, &WaitSpan::start);
    return first < end ? fmt::format("[{},{}]", first->start, end[-1].start) : "[]";
}

}  // namespace waitscope::report
