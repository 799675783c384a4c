#include "report/timeline/digest.h"

#include "analysis/partition.h"
#include "report/timeline/instances.h"
#include "report/timeline/tracks.h"

namespace waitscope::report {
namespace {

// A span takes about 6 bytes of the file.
constexpr size_t spans_of_the_whole = 450'000;
constexpr size_t spans_of_excerpts = 250'000;
constexpr size_t links_of_the_whole = 100'000;
constexpr size_t fewest_spans = 24;
constexpr size_t most_findings_in_detail = 12;
// Up to so many locations, an excerpt has them all, and not only its chain.
constexpr size_t few_locations = 16;

std::vector<Piece> excerpts_of(const formats::Scene& scene, const WorstWait& worst) {
    std::vector<LocationId> rows = worst.chain;
    if (const auto all = scene.definitions().locations.ids(); all.size() <= few_locations) {
        rows.clear();
        for (const LocationId location : all) {
            rows.push_back(location);
        }
    }
    const Nanoseconds length = worst.wait.end - worst.wait.start;
    const Nanoseconds reach = worst.wait.end - worst.since;
    std::vector<Piece> pieces;
    for (const LocationId location : rows) {
        pieces.push_back({location, worst.since - reach, worst.wait.end + reach});
        if (reach > 2 * length) {
            pieces.push_back({location, worst.wait.start - length, worst.wait.end + length});
        }
    }
    return pieces;
}

}  // namespace

// Whenever it overflows, it is made coarser.
void Digest::Plan::add(size_t track, const Span& span) {
    if (span.end < piece.from || span.start > piece.to) {
        return;
    }
    piece.tracks.resize(std::max(piece.tracks.size(), track + 1));
    spans += piece.tracks[track].add(span, piece.resolution);
    const Nanoseconds window = piece.to - piece.from;
    while (spans > most_spans && piece.resolution <= window) {
        piece.resolution =
            std::max(piece.resolution * 3 / 2, window / static_cast<Nanoseconds>(most_spans)) + 1;
        spans = 0;
        for (CoarseTrack& each : piece.tracks) {
            each.coarsen(piece.resolution);
            spans += each.spans().size();
        }
    }
}

Digest::Digest(const formats::Scene& scene)
    : marks_(scene.definitions().locations.size()),
      table_(scene.result().profile),
      plans_(marks_.size()) {
    analysis::parallel_for(marks_.size(), [&](size_t index) {
        const auto location = id_at<LocationId>(index);
        marks_[location] = marks_of(scene, location);
        table_.set(location, marks_[location].waits, marks_[location].links);
    });
    plan_whole(scene);
    plan_excerpts(scene);
    analysis::parallel_for(marks_.size(),
                           [&](size_t index) { fill(scene, id_at<LocationId>(index)); });
}

// Half of the room is shared evenly, and half by the sizes of the event files.
void Digest::plan_whole(const formats::Scene& scene) {
    size_t links = 0;
    for (const Marks& marks : marks_) {
        links += marks.links.size();
    }
    const auto all_bytes = static_cast<double>(std::max<uint64_t>(scene.result().run.bytes, 1));
    for (const LocationId location : marks_.ids()) {
        const double share =
            static_cast<double>(scene.archive().event_bytes(location)) / all_bytes +
            1.0 / static_cast<double>(marks_.size());
        plans_[location].push_back(
            {{location, 0, scene.length(), 0, links <= links_of_the_whole ? links : 0},
             std::max(fewest_spans, static_cast<size_t>(share / 2 * spans_of_the_whole))});
    }
}

void Digest::plan_excerpts(const formats::Scene& scene) {
    const std::vector<analysis::Finding>& findings = scene.result().findings;
    std::vector<Piece> pieces;
    for (const analysis::Finding& finding :
         std::span(findings).first(std::min(findings.size(), most_findings_in_detail))) {
        for (const WorstWait& worst : worst_waits(table_, finding)) {
            const std::vector<Piece> more = excerpts_of(scene, worst);
            pieces.insert(pieces.end(), more.begin(), more.end());
        }
    }
    for (Piece& piece : pieces) {
        const size_t room = std::max(fewest_spans, spans_of_excerpts / pieces.size());
        piece.most_links = room / 2;
        plans_[piece.location].push_back({piece, room});
    }
}

void Digest::fill(const formats::Scene& scene, LocationId location) {
    std::vector<Plan>& plans = plans_[location];
    read_tracks(scene, location, table_.waits(location), [&](size_t track, const Span& span) {
        for (Plan& plan : plans) {
            plan.add(track, span);
        }
    });
    const Piece& whole = plans.front().piece;
    if (whole.resolution == 0 && marks_[location].links.size() <= whole.most_links) {
        plans.erase(plans.begin() + 1, plans.end());
    }
    for (Plan& plan : plans) {
        for (CoarseTrack& each : plan.piece.tracks) {
            each.finish();
        }
    }
}

void Digest::write(JsonWriter& json) const {
    json.array(plans_, [&](const std::vector<Plan>& plans) {
        for (const Plan& plan : plans) {
            write_piece(json, plan.piece, table_);
        }
    });
}

}  // namespace waitscope::report
