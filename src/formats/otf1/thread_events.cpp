#include "formats/otf1/thread_events.h"

#include <fmt/core.h>

#include "base/text.h"
#include "otf2/conventions.h"

namespace waitscope::formats::otf1 {

using namespace trace;

ThreadEvents::ThreadEvents(Conversion& conversion, Token thread)
    : conversion_(conversion),
      token_(thread),
      thread_(conversion.definitions.processes.at(thread)),
      file_(conversion.writer.paths().events(otf2::location_of(thread_.rank, thread_.thread))) {}

// Snapshots, statistics and file operations only repeat what the functions show.
void ThreadEvents::add(uint64_t time, const Record& event) {
    const std::string_view kind = event.kind();
    if (kind == "E") {
        enter(time, event.subject());
    } else if (kind == "L") {
        leave(time);
    } else if (current_purpose() == Purpose::Overhead) {
        return;
    } else if (kind == "CNT") {
        read_counter(time, event);
    } else if (is_any(kind, {"S", "R", "COP", "COPB", "COPE"})) {
        note_time(time);
        mpi_.add(time, event, current_purpose());
    } else if (kind == "PE") {
        has_ended_ = true;
    }
}

// OpenMP's workers begin with their teams.
void ThreadEvents::note_time(uint64_t time) {
    if (times_.is_empty() && thread_.thread == 0) {
        file_.write(time, ProgramBegin{conversion_.program, {}});
    } else if (times_.is_empty() && !conversion_.teams.has_regions(token_)) {
        file_.write(time, ThreadBegin{CommRef{thread_.rank}, UINT64_MAX});
    }
    times_.include(static_cast<int64_t>(time), static_cast<int64_t>(time));
}

void ThreadEvents::enter(uint64_t time, Token function) {
    note_time(time);
    ++conversion_.totals.calls;
    const Catalog::Region& region = conversion_.catalog.region(function);
    if (!stack_.empty()) {
        stack_.back().has_callees = true;
    }
    stack_.push_back({&region, time, begin_parallel(time, region.purpose)});
    if (region.purpose == Purpose::TracingOff) {
        file_.write(time, MeasurementOnOff{MeasurementMode::Off});
    } else if (region.purpose != Purpose::Forks) {
        file_.write(time, Enter{region.ref});
    }
}

// Returns whether it is an outermost fork, or the region that belongs to one.
bool ThreadEvents::begin_parallel(uint64_t time, Purpose purpose) {
    if (!depth_of_region_ && marks_region(purpose, thread_)) {
        depth_of_region_ = stack_.size();
        team_ = conversion_.teams.team(token_, regions_++);
        if (purpose == Purpose::Forks) {
            file_.write(time, ThreadFork{Paradigm::OpenMp, 0});
            return true;
        }
    }
    if (purpose != Purpose::Parallel) {
        return false;
    }
    const bool is_outermost = depth_of_region_ == stack_.size() - (thread_.thread == 0 ? 1 : 0);
    if (!is_outermost || team_ == none<CommRef>) {
        conversion_.problems.note(ProblemKind::MissingRecords, [] {
            return "a nested parallel region, whose team OTF does not tell";
        });
        return false;
    }
    file_.write(time, ThreadTeamBegin{team_});
    return true;
}

void ThreadEvents::leave(uint64_t time) {
    if (stack_.empty()) {
        conversion_.problems.note(ProblemKind::UnbalancedRegion, [&] {
            return "a function is left and was not entered, on " + thread_.name;
        });
        return;
    }
    note_time(time);
    const auto [region, start, is_outermost_parallel, has_callees] = stack_.back();
    stack_.pop_back();
    mpi_.before_leave(time, region->purpose);
    if (region->purpose == Purpose::Overhead && !has_callees) {
        file_.write(start, BufferFlush{Timestamp{time}});
    } else if (region->purpose == Purpose::WaitsForThread) {
        unexplained_.add(region->name, static_cast<int64_t>(time - start));
    }
    if (region->purpose == Purpose::TracingOff) {
        file_.write(time, MeasurementOnOff{MeasurementMode::On});
    } else if (region->purpose != Purpose::Forks) {
        file_.write(time, Leave{region->ref});
    }
    if (is_outermost_parallel && region->purpose == Purpose::Forks) {
        file_.write(time, ThreadJoin{Paradigm::OpenMp});
    } else if (is_outermost_parallel) {
        file_.write(time, ThreadTeamEnd{team_});
    }
    if (depth_of_region_ == stack_.size()) {
        depth_of_region_.reset();
    }
}

// An accumulating counter need not start at 0, so its differences are written.
void ThreadEvents::read_counter(uint64_t time, const Record& event) {
    const Catalog::Counter* counter = conversion_.catalog.counter(event.subject());
    if (counter == nullptr) {
        return;
    }
    note_time(time);
    const uint64_t bits = event.number("V");
    const double reading = counter->type == ValueType::Float
                               ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                               : number_of({counter->type, bits});
    TypedValue value{ValueType::Double, std::bit_cast<uint64_t>(reading)};
    if (counter->accumulates) {
        uint64_t& last = last_readings_.try_emplace(event.subject(), bits).first->second;
        value = {ValueType::Uint64, bits - std::min(bits, std::exchange(last, bits))};
    }
    file_.write(time, Metric{counter->ref, {&value, 1}});
}

// A thread whose events break off gets no end, so that the analysis tells what it was in.
uint64_t ThreadEvents::close() {
    if (times_.is_empty()) {
        return file_.close();
    }
    const auto last = static_cast<uint64_t>(times_.last);
    conversion_.times.include(times_.first, times_.last);
    unexplained_.note(conversion_.problems, times_.last - times_.first);
    if (stack_.empty() || has_ended_) {
        mpi_.finish(last);
        if (thread_.thread == 0) {
            file_.write(last, ProgramEnd{INT64_MAX});
        } else if (!conversion_.teams.has_regions(token_)) {
            file_.write(last, ThreadEnd{CommRef{thread_.rank}, UINT64_MAX});
        }
    }
    return file_.close();
}

}  // namespace waitscope::formats::otf1
