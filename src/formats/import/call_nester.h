#pragma once

#include "formats/import/capture.h"
#include "formats/import/gloo_waits.h"
#include "otf2/conventions.h"
#include "otf2/event_writer.h"

namespace waitscope::formats {

// Writes a thread's calls as Enter and Leave. Where two overlap in part, as rounding makes them do,
// the one that loses less is cut.
class CallNester {
public:
    CallNester(const Capture& capture, otf2::EventWriter<>& events, int64_t shift, GlooWaits gloo)
        : capture_(capture), events_(events), shift_(shift), gloo_(std::move(gloo)) {}

    // In the order of Capture::Call.
    void add(Capture::Call call) {
        while (!open_.empty() && open_.back().end < call.end) {
            const int64_t overlap = open_.back().end - call.start;
            cuts_ += overlap > 0 ? 1 : 0;
            if (overlap > call.end - open_.back().end) {
                call.end = open_.back().end;
            } else {
                leave(std::min(open_.back().end, call.start));
            }
        }
        advance_to(call.start);
        const trace::Attribute id = otf2::number_attribute(trace::attribute_ref::stack_id, call.id);
        events_.write(call.start + shift_, trace::Enter{trace::RegionRef{call.region}},
                      {&id, call.id != 0 ? 1U : 0U});
        open_.push_back(call);
    }

    // Returns how many calls were cut.
    uint64_t finish() {
        while (!open_.empty()) {
            leave(open_.back().end);
        }
        return cuts_;
    }

private:
    void advance_to(int64_t time) {
        if (gloo_.has_work()) {
            gloo_.advance_to(
                time,
                !open_.empty() && capture_.regions[open_.back().region].name.starts_with("aten::"));
        }
    }

    void leave(int64_t time) {
        advance_to(time);
        events_.write(time + shift_, trace::Leave{trace::RegionRef{open_.back().region}});
        open_.pop_back();
    }

    const Capture& capture_;
    otf2::EventWriter<>& events_;
    int64_t shift_;
    GlooWaits gloo_;
    std::vector<Capture::Call> open_;
    uint64_t cuts_ = 0;
};

}  // namespace waitscope::formats
