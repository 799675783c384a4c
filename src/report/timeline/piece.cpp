#include "report/timeline/piece.h"

#include <cmath>

#include "report/timeline/links.h"
#include "report/timeline/why.h"

namespace waitscope::report {
namespace {

// A time counts from the one before, and a share is in thousandths, which makes both short.
void write_track(JsonWriter& json, const std::vector<Span>& spans, bool is_counter) {
    Nanoseconds last = 0;
    json.array(spans, [&](const Span& span) {
        json.value(span.start - last);
        json.value(span.length());
        json.value(uint64_t{span.what} * 2 + span.is_block);
        if (is_counter) {
            json.rounded(span.level);
        } else {
            json.value(std::lround(span.level * 1000));
        }
        last = span.end;
    });
}

void write_tracks(JsonWriter& json, const Piece& piece, size_t first, size_t end) {
    const size_t count = piece.tracks.size();
    const std::span tracks(piece.tracks.data() + std::min(first, count),
                           piece.tracks.data() + std::min(end, count));
    size_t used = tracks.size();
    while (used > 0 && tracks[used - 1].spans().empty()) {
        --used;
    }
    json.array(tracks.first(used), [&](const CoarseTrack& each) {
        write_track(json, each.spans(), first == track::first_counter);
    });
}

void write_links(JsonWriter& json, const formats::Scene& scene, const Piece& piece) {
    const Links links = links_in(scene, piece.location, piece.from, piece.to, piece.most_links);
    json.key("linksLeftOut").value(links.left_out);
    Nanoseconds last = 0;
    json.key("links").array(links.shown, [&](const Link& link) {
        json.value(link.received - last);
        json.value(link.received - link.sent);
        json.value(uint64_t{raw(link.from)} * 2 + (link.is_launch ? 1 : 0));
        last = link.received;
    });
    json.key("messages").array(links.shown, [&](const Link& link) {
        if (!link.is_launch) {
            json.value(link.bytes);
            json.value(link.tag);
        }
    });
}

void write_piece(JsonWriter& json, const formats::Scene& scene, const Piece& piece,
                 std::span<const ExplainedWait> waits) {
    json.object([&] {
        json.key("location").value(raw(piece.location));
        json.key("from").value(piece.from);
        json.key("to").value(piece.to);
        json.key("resolution").value(piece.resolution);
        write_tracks(json.key("waits"), piece, track::waits, track::waits + 1);
        write_tracks(json.key("unfed"), piece, track::unfed, track::unfed + 1);
        write_tracks(json.key("critical"), piece, track::critical, track::critical + 1);
        write_tracks(json.key("calls"), piece, track::first_depth, track::first_counter);
        write_tracks(json.key("counters"), piece, track::first_counter, SIZE_MAX);
        write_causes(json.key("causes"), scene, waits);
        write_delays(json.key("delays"), scene, waits);
        write_links(json, scene, piece);
    });
}

void add_single_waits(const Piece& piece, size_t track, const store::Column<WaitSpan>& all,
                      std::vector<ExplainedWait>& waits) {
    if (track >= piece.tracks.size()) {
        return;
    }
    for (const Span& span : piece.tracks[track].spans()) {
        if (const auto wait = span.is_block ? std::nullopt : wait_at(all, span.start)) {
            waits.push_back({piece.location, *wait});
        }
    }
}

}  // namespace

std::vector<std::string> pieces_as_json(const formats::Scene& scene, std::vector<Piece> pieces) {
    std::vector<ExplainedWait> waits;
    std::vector<size_t> starts{0};
    for (const Piece& piece : pieces) {
        add_single_waits(piece, track::waits, scene.waits(piece.location), waits);
        add_single_waits(piece, track::unfed, scene.unfed(piece.location), waits);
        starts.push_back(waits.size());
    }
    look_up_delays(scene, waits);

    std::vector<std::string> texts(pieces.size());
    analysis::parallel_for(pieces.size(), [&](size_t index) {
        const Piece piece = std::move(pieces[index]);
        const auto own_waits =
            std::span(waits).subspan(starts[index], starts[index + 1] - starts[index]);
        texts[index] =
            as_json([&](JsonWriter& json) { write_piece(json, scene, piece, own_waits); });
    });
    return texts;
}

}  // namespace waitscope::report
