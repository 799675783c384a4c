#pragma once

#include <deque>

#include "base/flat_map.h"
#include "formats/kineto/event_fields.h"
#include "formats/kineto/tracks.h"

namespace waitscope::formats {

// Turns one file's events into calls, work, and what waited for what.
class TraceEvents {
public:
    TraceEvents(Capture& capture, Tracks& tracks) : capture_(capture), tracks_(tracks) {}

    void add(const Fields& event, const Fields& args);
    // `file` is for notes.
    void finish(const std::string& file);

    // "AMD GPU" or "NVIDIA GPU" if the calls tell, or nothing.
    std::string_view device_kind() const { return device_kind_; }

private:
    // A call or a piece of work whose end may still be to come.
    struct Span {
        std::optional<Capture::Call> call;
        std::optional<otf2::Work> work;
        bool lacks_size = false;
        Capture::Ending ending = Capture::Ending::ByName;
    };

    Span span_of(const Fields& event, const Fields& args, int64_t start);
    Capture::Call call_of(const Fields& event, const Fields& args, std::string_view category);
    void end(Span span, int64_t time);
    void add_synchronisation(const Fields& event, const Fields& args);
    void add_name(const Fields& event, const Fields& args);
    void add_unsized_copies();
    void add_awaits();

    Capture& capture_;
    Tracks& tracks_;
    std::map<std::pair<std::string, std::string>, std::vector<Span>> begun_;
    std::vector<std::pair<otf2::StackId, uint32_t>> device_syncs_;
    std::deque<otf2::Await> awaits_;
    std::deque<otf2::StackId> queries_;
    std::deque<otf2::Work> unsized_copies_;
    FlatMap<otf2::StackId, uint64_t> sizes_;
    std::string last_pid_;
    bool has_seen_pid_ = false;
    uint64_t unpaired_ = 0;
    int64_t latest_ = INT64_MIN;
    uint64_t without_time_ = 0;
    std::string_view device_kind_;
};

}  // namespace waitscope::formats
