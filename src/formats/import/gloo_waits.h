#pragma once

#include <algorithm>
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
              std::span<const GlooCollective> collectives)
        : events_(events), shift_(shift), regions_(regions), coming_(collectives) {}

    bool has_work() const { return !coming_.empty() || !running_.empty(); }

    // Before each of the thread's own events. `computes` tells of the stretch that ends there.
    void advance_to(int64_t time, bool computes) {
        const int64_t from = std::exchange(last_event_, time);
        for (; !coming_.empty() && coming_.front().start < time; coming_ = coming_.subspan(1)) {
            write_call(regions_.start, trace::parameter_ref::starts_collective, coming_.front().key,
                       from, from);
            running_.push_back(coming_.front());
        }
        if (running_.empty()) {
            return;
        }
        // DDP waits for them in order, so the oldest that fits is taken.
        const int64_t slack = std::min((time - from) / 4, longest_delay);
        const auto awaited = std::ranges::find_if(running_, [&](const GlooCollective& each) {
            return std::abs(each.end - time) < slack;
        });
        if (!computes && awaited != running_.end()) {
            write_call(regions_.wait, trace::parameter_ref::completes_collective, awaited->key,
                       from, time);
            running_.erase(awaited);
        }
        std::erase_if(running_, [&](const GlooCollective& each) { return each.end <= time; });
    }

private:
    // On a busy machine, either thread may lose its core between the two events.
    static constexpr int64_t longest_delay = 20'000'000;

    void write_call(trace::RegionRef region, trace::ParameterRef parameter, uint64_t key,
                    int64_t from, int64_t until) {
        events_.write(from + shift_, trace::Enter{region});
        events_.write(until + shift_, trace::ParameterUnsignedInt{parameter, key});
        events_.write(until + shift_, trace::Leave{region});
    }

    otf2::EventWriter<>& events_;
    int64_t shift_;
    Regions regions_;
    std::span<const GlooCollective> coming_;
    std::vector<GlooCollective> running_;
    int64_t last_event_ = INT64_MIN;
};

}  // namespace waitscope::formats
