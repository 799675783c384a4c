#include "formats/kineto/chrome_trace.h"

#include <fmt/core.h>

#include "formats/import/json_stream.h"
#include "formats/kineto/trace_events.h"

namespace waitscope::formats {
namespace {

class ChromeTrace {
public:
    ChromeTrace(const Path& file, Capture& capture)
        : name_(file.filename()),
          problems_(capture.problems),
          json_(file),
          tracks_(capture),
          events_(capture, tracks_) {}

    bool read() {
        if (json_.peek() == '[') {
            read_events(true);
        } else if (json_.peek() == '{') {
            json_.for_each_member([&](std::string_view quoted_key) { read_member(quoted_key); });
        } else {
            json_.fail("is neither JSON nor an SQLite database");
        }
        if (has_events_) {
            json_.expect_end();
            events_.finish(name_);
            header_.device_kind =
                events_.device_kind().empty() ? kind_by_header_ : events_.device_kind();
            tracks_.finish(header_);
        }
        return has_events_;
    }

private:
    // A file that is just the array need not close it, so that a killed program leaves a trace.
    void read_events(bool may_stay_open) {
        has_events_ = true;
        json_.expect('[');
        while (!json_.accept(']') && !(may_stay_open && json_.peek() == '\0')) {
            if (!json_.accept(',')) {
                read_event();
            }
        }
    }

    // PyTorch 2.0 does not escape the quotes in names.
    void read_event() {
        if (json_.peek() != '{') {
            parse(json_.value());
        }
        ++event_count_;
        if (std::string* text = json_.element(); text != nullptr && parser_.parse(*text)) {
            events_.add(parser_.event, parser_.args);
        } else {
            problems_.note(trace::ProblemKind::UnusableRecord, [&] {
                return fmt::format("event {} of {} is no valid JSON", with_separators(event_count_),
                                   name_);
            });
        }
    }

    void parse(std::string& text) {
        if (!parser_.parse(text)) {
            json_.fail("is no valid trace: what should be a JSON object is not");
        }
    }

    std::string_view scalar() {
        scalar_ = "{\"it\":" + json_.value() + "}";
        parse(scalar_);
        return parser_.event("it");
    }

    void read_member(std::string_view quoted_key) {
        if (quoted_key == "\"traceEvents\"") {
            read_events(false);
        } else if (quoted_key == "\"baseTimeNanoseconds\"") {
            header_.base_time = fixed_point(scalar()).value_or(0);
        } else if (quoted_key == "\"host_name\"") {
            header_.host = scalar();
        } else if (quoted_key == "\"distributedInfo\"" && json_.peek() == '{') {
            parse(json_.value());
            const int64_t rank = fixed_point(parser_.event("rank")).value_or(-1);
            header_.rank = rank < 0 ? std::nullopt : std::optional(static_cast<uint32_t>(rank));
            header_.has_own_devices = contains(parser_.event("backend"), "ccl");
        } else if (quoted_key == "\"deviceProperties\"") {
            read_devices(json_.value());
        } else {
            kind_by_header_ = quoted_key == "\"roctracer_version\"" ? "AMD GPU" : kind_by_header_;
            json_.skip_value();
        }
    }

    void read_devices(std::string_view text) {
        if (contains(text, "AMD")) {
            kind_by_header_ = "AMD GPU";
        } else if (contains(text, "NVIDIA") || contains(text, "Tesla")) {
            kind_by_header_ = "NVIDIA GPU";
        }
    }

    std::string name_;
    trace::Problems& problems_;
    JsonStream json_;
    EventParser parser_;
    Tracks tracks_;
    TraceEvents events_;
    TraceHeader header_;
    std::string_view kind_by_header_ = "GPU";
    std::string scalar_;
    uint64_t event_count_ = 0;
    bool has_events_ = false;
};

}  // namespace

bool read_chrome_trace(const Path& file, Capture& capture) {
    return ChromeTrace(file, capture).read();
}

}  // namespace waitscope::formats
