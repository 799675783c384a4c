#pragma once

#include <span>

#include "analysis/result.h"
#include "otf2/archive_reader.h"

namespace waitscope::formats {

using trace::LocationId;

// Since the start of the trace.
using Nanoseconds = int64_t;

enum class RegionNumber : uint32_t {};
enum class ArrowId : uint32_t {};

// The part of a trace that is wanted.
struct Cut {
    Nanoseconds from = 0;
    Nanoseconds to = INT64_MAX;
    std::vector<std::pair<uint32_t, uint32_t>> ranks{};  // From and to; none for all.

    bool has(Nanoseconds time) const { return from <= time && time <= to; }
    bool has(trace::ProcessId process) const;
};

// A message whose receive comes strictly after its send.
struct Arrow {
    const analysis::Message* message;
    Nanoseconds sent;
    Nanoseconds received;
};

// Where a launch's arrow starts or ends.
struct LaunchMark {
    trace::Ticks time;
    RegionNumber region;
    uint64_t stack_id;
    uint64_t arrow;  // 0 if the cut or the clocks leave none.
};

// An analysed trace as it is to be shown: on one clock, cut, and with the ends of its arrows.
class Scene {
public:
    // The result must have its details. With `leaves_room`, the ends of messages at one moment are
    // a nanosecond apart.
    Scene(const otf2::ArchiveReader& archive, const analysis::Result& result, Cut cut,
          bool leaves_room = false);

    const otf2::ArchiveReader& archive() const { return archive_; }
    const trace::Definitions& definitions() const { return archive_.definitions(); }
    const analysis::Result& result() const { return result_; }
    const analysis::LocationDetails& details(LocationId location) const {
        return result_.details->locations[location];
    }
    const Cut& cut() const { return cut_; }
    bool shows(LocationId location) const {
        return cut_.has(definitions().locations[location].process);
    }

    Nanoseconds nanoseconds(trace::Ticks ticks) const {
        constexpr double latest = 0x1p62;
        const trace::Ticks since = std::max<trace::Ticks>(0, ticks - zero_);
        return scale_ == 1 ? since
                           : static_cast<Nanoseconds>(
                                 std::min(static_cast<double>(since) * scale_ + 0.5, latest));
    }
    Nanoseconds length() const { return nanoseconds(result_.details->last_time); }

    // The trace's regions, and a few of our own.
    const IdVector<RegionNumber, trace::Region>& regions() const { return regions_; }
    RegionNumber number_of(analysis::RegionKey region) const;
    RegionNumber number_of(trace::RegionRef ref) const {
        const trace::RegionId* region = definitions().region_ids.find(ref);
        return region != nullptr ? RegionNumber{raw(*region)} : undefined_;
    }

    // By the index of a location's send or receive; none for one without a partner.
    ArrowId sent(LocationId location, size_t index) const {
        return at(ends_[location].sends, index);
    }
    ArrowId received(LocationId location, size_t index) const {
        return at(ends_[location].receives, index);
    }
    std::span<const ArrowId> all_sent(LocationId location) const { return ends_[location].sends; }
    const IdVector<ArrowId, Arrow>& arrows() const { return arrows_; }
    bool shows(const Arrow& arrow) const;

    // In order of time.
    std::span<const LaunchMark> launch_marks(LocationId location) const {
        return ends_[location].launches;
    }

    // "rank 3", "rank 3 thread 1" or "rank 3 stream 7"
    std::string name_of(LocationId location) const;

private:
    struct Ends {
        std::vector<ArrowId> sends;
        std::vector<ArrowId> receives;
        std::vector<LaunchMark> launches;
    };

    static ArrowId at(const std::vector<ArrowId>& arrows, size_t index) {
        return index < arrows.size() ? arrows[index] : none<ArrowId>;
    }

    void list_arrows();
    // Moves `index` past the messages that have none.
    Arrow* next_arrow(const std::vector<ArrowId>& list, size_t& index);
    void order_arrows(bool leaves_room);
    void mark_launches();

    const otf2::ArchiveReader& archive_;
    const analysis::Result& result_;
    Cut cut_;
    trace::Ticks zero_;
    double scale_;
    IdVector<RegionNumber, trace::Region> regions_;
    RegionNumber undefined_{};
    IdVector<ArrowId, Arrow> arrows_;
    IdVector<LocationId, Ends> ends_;
};

// The longest wait at a finding's place, if it has any.
std::optional<std::pair<LocationId, analysis::WaitSpan>> worst_wait(
    const analysis::Result& result, const analysis::Finding& finding);

}  // namespace waitscope::formats
