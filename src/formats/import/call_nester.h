#pragma once

#include "base/text.h"
#include "formats/import/capture.h"
#include "formats/import/gloo_waits.h"
#include "formats/import/mpi_writer.h"
#include "formats/import/unexplained_waits.h"
#include "otf2/conventions.h"
#include "otf2/event_writer.h"

namespace waitscope::formats {

// Writes a thread's calls as Enter and Leave. Where two overlap in part, as rounding makes them do,
// the one that loses less is cut.
class CallNester {
public:
    CallNester(const Capture& capture, const MpiWriter& mpi, otf2::EventWriter<>& events,
               int64_t shift, GlooWaits gloo)
        : capture_(capture), mpi_(mpi), events_(events), shift_(shift), gloo_(std::move(gloo)) {}

    // In the order of Capture::Call.
    void add(Capture::Call call) {
        if ((call.start < in_runtime_until_ && is_of_the_system(call)) ||
            (call.start < in_mpi_until_ && only_serves_mpi(call))) {
            return;
        }
        while (!open_.empty() && open_.back().end < call.end) {
            const int64_t overlap = open_.back().end - call.start;
            cuts_ += overlap > 0 ? 1 : 0;
            if (overlap > call.end - open_.back().end) {
                call.end = open_.back().end;
            } else {
                leave(std::min(open_.back().end, call.start));
            }
        }
        if (const std::string& name = capture_.regions[call.region].name;
            is_of_the_system(call) && waits_for_another_thread(name)) {
            unexplained_.add(name, call.end - call.start);
        }
        enter(call);
    }

    // Returns how many calls were cut.
    uint64_t finish() {
        while (!open_.empty()) {
            leave(open_.back().end);
        }
        return cuts_;
    }

    const UnexplainedWaits& unexplained_waits() const { return unexplained_; }

private:
    trace::Paradigm paradigm_of(const Capture::Call& call) const {
        return capture_.regions[call.region].paradigm;
    }

    // What MPI or a device's runtime asks of the system is part of its own time, in which its waits
    // lie.
    bool is_of_the_system(const Capture::Call& call) const {
        return paradigm_of(call) == trace::Paradigm::None ||
               paradigm_of(call) == trace::Paradigm::Pthread;
    }

    // An MPI that knows CUDA polls it while it waits. Launches stay, since their work refers to
    // them.
    bool only_serves_mpi(const Capture::Call& call) const {
        const std::string& name = capture_.regions[call.region].name;
        return paradigm_of(call) == trace::Paradigm::Cuda && !contains(name, "Mem") &&
               !contains(name, "Launch");
    }

    void enter(const Capture::Call& call) {
        advance_to(call.start);
        const bool is_of_mpi = paradigm_of(call) == trace::Paradigm::Mpi;
        const trace::Attribute id = otf2::number_attribute(trace::attribute_ref::stack_id, call.id);
        events_.write(call.start + shift_, trace::Enter{trace::RegionRef{call.region}},
                      {&id, call.id != 0 && !is_of_mpi ? 1U : 0U});
        if (is_of_mpi) {
            mpi_.write(call.id, false, call.start + shift_, events_);
            in_mpi_until_ = std::max(in_mpi_until_, call.end);
        }
        if (paradigm_of(call) != trace::Paradigm::User && !is_of_the_system(call)) {
            in_runtime_until_ = std::max(in_runtime_until_, call.end);
        }
        open_.push_back(call);
    }

    void advance_to(int64_t time) {
        if (gloo_.has_work()) {
            gloo_.advance_to(
                time,
                !open_.empty() && capture_.regions[open_.back().region].name.starts_with("aten::"));
        }
    }

    void leave(int64_t time) {
        advance_to(time);
        if (paradigm_of(open_.back()) == trace::Paradigm::Mpi) {
            mpi_.write(open_.back().id, true, time + shift_, events_);
        }
        events_.write(time + shift_, trace::Leave{trace::RegionRef{open_.back().region}});
        open_.pop_back();
    }

    const Capture& capture_;
    const MpiWriter& mpi_;
    otf2::EventWriter<>& events_;
    int64_t shift_;
    GlooWaits gloo_;
    std::vector<Capture::Call> open_;
    int64_t in_runtime_until_ = INT64_MIN;
    int64_t in_mpi_until_ = INT64_MIN;
    uint64_t cuts_ = 0;
    UnexplainedWaits unexplained_;
};

}  // namespace waitscope::formats
