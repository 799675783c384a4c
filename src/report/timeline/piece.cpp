#include "report/timeline/piece.h"

#include <cmath>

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

// For each single wait of the track: its call path, its causer, and its lead.
void write_causes(JsonWriter& json, const Piece& piece, const MarkTable& marks) {
    const std::vector<Span> no_spans;
    json.array(piece.tracks.empty() ? no_spans : piece.tracks[track::waits].spans(),
               [&](const Span& span) {
                   if (const WaitSpan* wait = marks.find_wait(piece.location, span)) {
                       const Lead lead = marks.lead_of(piece.location, *wait);
                       json.value(raw(wait->path));
                       json.value(raw(wait->causer));
                       json.value(wait->start - lead.since);
                       json.value(lead.next != nullptr ? wait->end - lead.next->start : 0);
                   }
               });
}

void write_links(JsonWriter& json, const Piece& piece, const MarkTable& marks) {
    const std::span<const Link> arriving = marks.links(piece.location, piece.from, piece.to);
    std::vector<Link> links = marks.links_beyond(piece.location, piece.from, piece.to);
    const size_t count = arriving.size() + links.size();
    if (count <= piece.most_links) {
        links.insert(links.begin(), arriving.begin(), arriving.end());
    } else {
        links.clear();
    }
    json.key("linksLeftOut").value(count - links.size());
    Nanoseconds last = 0;
    json.key("links").array(links, [&](const Link& link) {
        json.value(link.received - last);
        json.value(link.received - link.sent);
        json.value(uint64_t{raw(link.from)} * 2 + (link.is_launch ? 1 : 0));
        last = link.received;
    });
}

}  // namespace

void write_piece(JsonWriter& json, const Piece& piece, const MarkTable& marks) {
    json.object([&] {
        json.key("location").value(raw(piece.location));
        json.key("from").value(piece.from);
        json.key("to").value(piece.to);
        json.key("resolution").value(piece.resolution);
        write_tracks(json.key("waits"), piece, track::waits, track::waits + 1);
        write_tracks(json.key("critical"), piece, track::critical, track::critical + 1);
        write_tracks(json.key("calls"), piece, track::first_depth, track::first_counter);
        write_tracks(json.key("counters"), piece, track::first_counter, SIZE_MAX);
        write_causes(json.key("causes"), piece, marks);
        write_links(json, piece, marks);
    });
}

}  // namespace waitscope::report
