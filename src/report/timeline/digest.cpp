#include "report/timeline/digest.h"

#include <numeric>

#include "report/timeline/links.h"
#include "report/timeline/piece.h"
#include "report/timeline/tracks.h"

namespace waitscope::report {
namespace {

// A span takes about 6 bytes of the file.
constexpr size_t spans_of_the_whole = 450'000;
constexpr size_t spans_of_excerpts = 250'000;
constexpr size_t links_of_the_whole = 100'000;
// With its delay, a single wait takes as much as this many spans.
constexpr size_t spans_per_wait = 4;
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

// A piece that is being filled. Whenever it overflows, it is made coarser.
class Plan {
public:
    Plan(Piece piece, size_t room) : piece_(std::move(piece)), room_(room) {}

    const Piece& piece() const { return piece_; }

    [[gnu::always_inline]] void add(size_t track, const Span& span) {
        if (track >= piece_.tracks.size()) [[unlikely]] {
            piece_.tracks.resize(track + 1);
        }
        if (const size_t added = piece_.tracks[track].add(span, piece_.resolution); added > 0) {
            used_ += size_of_last(track, added);
            keep_in_room();
        }
    }

    Piece take() {
        for (CoarseTrack& each : piece_.tracks) {
            each.finish();
        }
        return std::move(piece_);
    }

private:
    size_t size_of_last(size_t track, size_t count) const {
        if (track != track::waits && track != track::unfed) {
            return count;
        }
        const auto spans = std::span(piece_.tracks[track].spans()).last(count);
        const size_t waits =
            std::ranges::count_if(spans, [](const Span& span) { return !span.is_block; });
        return count - waits + waits * spans_per_wait;
    }

    void keep_in_room() {
        const Nanoseconds window = piece_.to - piece_.from;
        while (used_ > room_ && piece_.resolution <= window) {
            piece_.resolution =
                std::max(piece_.resolution * 3 / 2, window / static_cast<Nanoseconds>(room_)) + 1;
            used_ = 0;
            for (size_t track = 0; track < piece_.tracks.size(); ++track) {
                piece_.tracks[track].coarsen(piece_.resolution);
                used_ += size_of_last(track, piece_.tracks[track].spans().size());
            }
        }
    }

    Piece piece_;
    size_t room_;
    size_t used_ = 0;
};

using Plans = analysis::ByLocation<std::vector<Plan>>;  // The whole comes first.

// Half of the room is shared evenly, and half by the sizes of the event files.
void plan_whole(const formats::Scene& scene, Plans& plans) {
    const analysis::Partition& partition = scene.partition();
    size_t own_links = 0;
    for (const LocationId location : partition.locations()) {
        own_links += count_arrivals(scene, location);
    }
    const size_t links = partition.exchange().sum(own_links);
    const std::vector<uint64_t> bytes = scene.archive().event_bytes();
    const auto all_bytes =
        static_cast<double>(std::max<uint64_t>(std::reduce(bytes.begin(), bytes.end()), 1));
    for (const LocationId location : partition.locations()) {
        const double share =
            static_cast<double>(scene.archive().event_bytes(location)) / all_bytes +
            1.0 / static_cast<double>(bytes.size());
        plans[location].emplace_back(
            Piece{location, 0, scene.length(), 0, links <= links_of_the_whole ? links : 0},
            std::max(fewest_spans, static_cast<size_t>(share / 2 * spans_of_the_whole)));
    }
}

void plan_excerpts(const formats::Scene& scene, const std::vector<WorstWait>& worst_waits,
                   Plans& plans) {
    std::vector<Piece> pieces;
    for (const WorstWait& worst : worst_waits) {
        if (worst.finding < most_findings_in_detail) {
            const std::vector<Piece> more = excerpts_of(scene, worst);
            pieces.insert(pieces.end(), more.begin(), more.end());
        }
    }
    for (Piece& piece : pieces) {
        if (scene.partition().locations().contains(piece.location)) {
            const size_t room = std::max(fewest_spans, spans_of_excerpts / pieces.size());
            piece.most_links = room / 2;
            plans[piece.location].emplace_back(piece, room);
        }
    }
}

// Returns the time before which the track's later spans are in none of them.
Nanoseconds add_to_excerpts(std::span<Plan> excerpts, size_t track, const Span& span) {
    Nanoseconds next = INT64_MAX;
    for (Plan& plan : excerpts) {
        if (span.start <= plan.piece().to) {
            next = std::min(next, plan.piece().from);
            if (span.end >= plan.piece().from) {
                plan.add(track, span);
            }
        }
    }
    return next;
}

void fill(const formats::Scene& scene, LocationId location, std::vector<Plan>& plans) {
    Plan& whole = plans.front();
    std::vector<Nanoseconds> next_excerpts(track::first_counter +
                                           scene.definitions().counters.size());
    read_tracks(scene, location, [&](size_t track, const Span& span) {
        whole.add(track, span);
        if (span.end >= next_excerpts[track]) [[unlikely]] {
            next_excerpts[track] = add_to_excerpts(std::span(plans).subspan(1), track, span);
        }
    });
    if (whole.piece().resolution == 0 &&
        count_arrivals(scene, location) <= whole.piece().most_links) {
        plans.erase(plans.begin() + 1, plans.end());
    }
}

std::vector<std::string> gather_texts(exchange::Exchange& exchange, std::vector<std::string> own) {
    if (exchange.size() == 1) {
        return own;
    }
    exchange::Batch outgoing;
    for (const std::string& text : std::exchange(own, {})) {
        outgoing.put_list(text);
    }
    std::vector<std::string> all;
    for (exchange::Batch& batch : exchange.gather(std::move(outgoing))) {
        while (!batch.exhausted()) {
            all.push_back(batch.take_list<std::string>());
        }
    }
    return all;
}

}  // namespace

std::vector<std::string> digest_timeline(const formats::Scene& scene,
                                         const std::vector<WorstWait>& worst_waits) {
    const analysis::Partition& partition = scene.partition();
    Plans plans(partition);
    plan_whole(scene, plans);
    plan_excerpts(scene, worst_waits, plans);
    partition.for_each_location(
        [&](LocationId location) { fill(scene, location, plans[location]); });
    std::vector<Piece> pieces;
    for (const LocationId location : partition.locations()) {
        for (Plan& plan : plans[location]) {
            pieces.push_back(plan.take());
        }
    }
    return gather_texts(partition.exchange(), pieces_as_json(scene, std::move(pieces)));
}

}  // namespace waitscope::report
