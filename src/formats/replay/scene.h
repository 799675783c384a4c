#pragma once

#include "analysis/analyze.h"
#include "analysis/causes/critical_times.h"

namespace waitscope::formats {

using trace::LocationId;

// Since the start of the trace.
using Nanoseconds = int64_t;

// The profile's regions keep their ids.
enum class RegionNumber : uint32_t {};

// The part of a trace that is wanted.
struct Cut {
    Nanoseconds from = 0;
    Nanoseconds to = INT64_MAX;
    std::vector<std::pair<uint32_t, uint32_t>> ranks{};  // From and to; none for all.

    bool has(Nanoseconds time) const { return from <= time && time <= to; }
    bool has(trace::ProcessId process) const;
};

// A wait as it is drawn.
struct WaitSpan {
    static constexpr uint32_t untraced = UINT32_MAX;

    Nanoseconds start;
    Nanoseconds end;
    LocationId causer;
    profile::CallPathId path;
    profile::MetricId metric;
    uint32_t index;  // Among the location's waits, unless the analysis left it `untraced`.
};

// A partition's analysed locations as they are to be shown: on one clock, and cut.
class Scene {
public:
    // The analysis must have kept the timeline.
    explicit Scene(const analysis::Analysis& analysis, Cut cut = {});

    const analysis::Analysis& analysis() const { return analysis_; }
    const analysis::Partition& partition() const { return analysis_.partition(); }
    const analysis::Scan& scan() const { return analysis_.tables().states.scan; }
    const otf2::ArchiveReader& archive() const { return analysis_.archive(); }
    const trace::Definitions& definitions() const { return archive().definitions(); }
    const analysis::Result& result() const { return analysis_.result(); }
    const Cut& cut() const { return cut_; }
    bool shows(LocationId location) const {
        return cut_.has(definitions().locations[location].process);
    }

    Nanoseconds nanoseconds(trace::Ticks ticks) const { return length_of(ticks - zero_); }
    Nanoseconds length_of(trace::Ticks ticks) const {
        constexpr double longest = 0x1p62;
        ticks = std::max<trace::Ticks>(0, ticks);
        return scale_ == 1 ? ticks
                           : static_cast<Nanoseconds>(
                                 std::min(static_cast<double>(ticks) * scale_ + 0.5, longest));
    }
    Nanoseconds length() const { return nanoseconds(analysis_.tables().extent.last); }

    // The profile's regions, and then a stand-in for events outside all of them.
    const IdVector<RegionNumber, trace::Region>& regions() const { return regions_; }
    RegionNumber stand_in() const { return id_at<RegionNumber>(regions_.size() - 1); }
    RegionNumber region_of(profile::CallPathId path) const {
        return RegionNumber{raw(result().profile.paths[path].region)};
    }

    // In order, and not overlapping.
    const store::Column<WaitSpan>& waits(LocationId location) const { return waits_[location]; }
    // The same for the times that are neither waits nor work: a stream or a service has nothing to
    // do, or a thread is at a fork or a join. The cause of a wait can lead through the first two.
    const store::Column<WaitSpan>& unfed(LocationId location) const { return unfed_[location]; }

    // Calls visit(start, end) for the location's parts of the critical path, in order.
    template <class Visit>
    void for_each_critical_span(LocationId location, Visit&& visit) const {
        const analysis::Tables& tables = analysis_.tables();
        const analysis::PathLocation rows(location, scan().locations, scan().calls,
                                          tables.states.waits);
        const auto& segments = tables.critical_path[location];
        for (size_t index = segments.size(); index-- > 0;) {
            if (const auto [start, end] = span_of(rows, segments[index]); start < end) {
                visit(nanoseconds(start), nanoseconds(end));
            }
        }
    }

    // Outside all calls a process runs its own code, while a worker or a stream is idle.
    bool works_between_calls(LocationId location) const {
        return definitions().locations[location].thread == 0 && partition().is_thread(location);
    }

    // "rank 3", "rank 3 thread 1" or "rank 3 stream 7"
    std::string name_of(LocationId location) const;

private:
    void draw_waits(LocationId location);

    const analysis::Analysis& analysis_;
    Cut cut_;
    trace::Ticks zero_;
    double scale_;
    IdVector<RegionNumber, trace::Region> regions_;
    analysis::Table<WaitSpan> waits_;
    analysis::Table<WaitSpan> unfed_;
};

// The longest wait at a finding's place, if it has any. The scene must be of the whole trace.
std::optional<WaitSpan> longest_wait(const Scene& scene, const analysis::Finding& finding);

}  // namespace waitscope::formats
