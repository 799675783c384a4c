#pragma once

#include <span>

#include "formats/import/gloo.h"
#include "otf2/event_writer.h"
#include "trace/properties.h"

namespace waitscope::formats {

// No event shows where a thread waits for gloo. It is taken to have waited in a stretch without any
// events that ends when a collective does. This writes calls for those, and for the starts.
class GlooWaits {
public:
    struct Regions {
        trace::RegionRef start;
        trace::RegionRef wait;
    };

    GlooWaits(otf2::EventWriter<>& events, int64_t shift, Regions regions,
              std::span<const GlooMark> marks)
        : events_(events), shift_(shift), regions_(regions), marks_(marks) {}

    bool has_marks() const { return !marks_.empty(); }

    // Before each of the thread's own events. `computes` tells of the stretch that ends there.
    void advance_to(int64_t time, bool computes) {
        const int64_t from = std::exchange(last_event_, time);
        const GlooMark* awaited = nullptr;
        // The thread may wake a little before the collective's call is closed, or well after.
        const int64_t slack =
            from == INT64_MIN ? 0 : std::min<int64_t>((time - from) / 4, longest_slack);
        for (; !marks_.empty() &&
               marks_.front().time < time + (marks_.front().is_end ? slack / 8 : 0);
             marks_ = marks_.subspan(1)) {
            const GlooMark& mark = marks_.front();
            if (!mark.is_end) {
                write_call(regions_.start, trace::parameter_ref::starts_collective, mark.key, from,
                           from);
            } else if (time - mark.time < slack) {
                awaited = &mark;
            }
        }
        if (awaited != nullptr && !computes) {
            write_call(regions_.wait, trace::parameter_ref::completes_collective, awaited->key,
                       from, time);
        }
    }

private:
    static constexpr int64_t longest_slack = 20'000'000;

    void write_call(trace::RegionRef region, trace::ParameterRef parameter, uint64_t key,
                    int64_t from, int64_t until) {
        events_.write(from + shift_, trace::Enter{region});
        events_.write(until + shift_, trace::ParameterUnsignedInt{parameter, key});
        events_.write(until + shift_, trace::Leave{region});
    }

    otf2::EventWriter<>& events_;
    int64_t shift_;
    Regions regions_;
    std::span<const GlooMark> marks_;
    int64_t last_event_ = INT64_MIN;
};

}  // namespace waitscope::formats
