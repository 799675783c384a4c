#include "formats/kineto/trace_events.h"

#include <fmt/core.h>

#include <algorithm>

namespace waitscope::formats {
namespace {

enum class Kind : uint8_t { Call, Kernel, Copy, Synchronisation, Ignored };

// rocprof 1 has no categories. Ranges on a device repeat those of the host.
Kind kind_of(std::string_view category, const Fields& event, const Fields& args) {
    if (category == "kernel" || category.ends_with("kernel_dispatch")) {
        return trace::is_copying_kernel(event("name")) ? Kind::Copy : Kind::Kernel;
    }
    if (is_any(category, {"gpu_memcpy", "gpu_memset", "memcpy", "memset"}) ||
        category.ends_with("memory_copy")) {
        return Kind::Copy;
    }
    if (category.empty() && !args({"dev-id", "gpu-id"}).empty()) {
        return starts_with_any(event("name"), {"Copy", "FillBuffer"}) ? Kind::Copy : Kind::Kernel;
    }
    if (category == "cuda_sync") {
        return Kind::Synchronisation;
    }
    const bool is_ignored = is_any(category, {"gpu_user_annotation", "overhead",
                                              "cuda_profiler_range", "cuda_event"}) ||
                            (category == "trace" && event("pid") == "Spans");
    return is_ignored ? Kind::Ignored : Kind::Call;
}

uint64_t whole_number(std::string_view text) {
    return std::max<int64_t>(0, fixed_point(text).value_or(0));
}

// In AMD's Perfetto traces `corr_id` is the older name of `stack_id`.
otf2::StackId stack_id_of(const Fields& args) {
    return whole_number(args({"stack_id", "correlation", "corr_id"}));
}

// rocprof 1 has a pid for each API, and the real one among the arguments.
std::string_view pid_of(const Fields& event, const Fields& args) {
    return args("BeginNs").empty() || args("pid").empty() ? event("pid") : args("pid");
}

StreamKey stream_of(const Fields& event, const Fields& args) {
    const std::string_view device = args({"device", "dev-id", "gpu-id", "device_id"});
    const bool pid_is_device = device.empty() && args({"stack_id", "corr_id"}).empty();
    const std::string_view stream = args({"stream", "stream-id", "stream_id", "queue-id", "queue"});
    return {std::string(pid_of(event, args)),
            static_cast<uint32_t>(whole_number(pid_is_device ? event("pid") : device)),
            std::string(stream.empty() ? event("tid") : stream)};
}

bool is_of_a_pair(const Fields& args) {
    const std::string_view ranks = args("Process Group Ranks");
    return is_any(args("Collective name"), {"send", "recv", "coalesced"}) &&
           std::count(ranks.begin(), ranks.end(), ',') != 1;
}

Capture::Ending ending_of(std::string_view collective) {
    if (collective.empty()) {
        return Capture::Ending::ByName;
    }
    const bool has_root = is_any(
        collective, {"send", "recv", "coalesced", "broadcast", "reduce", "gather", "scatter"});
    return has_root ? Capture::Ending::Apart : Capture::Ending::Together;
}

// A send or a receive is not of its whole group, and is left alone in one of its stream's own.
uint64_t group_of(const Fields& args, otf2::StreamId stream) {
    const std::string_view name = args("Process Group Name");
    const std::string_view ranks = args("Process Group Ranks");
    if (name.empty() && ranks.empty()) {
        return 0;
    }
    const std::string key =
        is_of_a_pair(args) ? std::to_string(raw(stream)) : fmt::format("{}/{}", name, ranks);
    return std::hash<std::string>()(key) | uint64_t{1} << 63;
}

// rocprof 1 has a call's arguments as one text.
uint64_t size_in(const Fields& args) {
    constexpr std::string_view key = "sizeBytes(";
    const std::string_view text = args("args");
    if (const size_t found = text.find(key); found != std::string_view::npos) {
        const std::string_view rest = text.substr(found + key.size());
        return whole_number(rest.substr(0, rest.find(')')));
    }
    return whole_number(args({"bytes", "copy_bytes", "size"}));
}

// "<built-in method add of Tensor object at 0x7f01>" would be a new function for each object.
std::string_view without_address(std::string_view name, std::string& storage) {
    const size_t address = name.ends_with('>') ? name.rfind(" at 0x") : std::string_view::npos;
    return address == std::string_view::npos
               ? name
               : std::string_view(storage = fmt::format("{}>", name.substr(0, address)));
}

// Exact times may be among the arguments, beside rounded ones.
std::optional<int64_t> time_of(std::string_view nanoseconds, std::optional<int64_t> otherwise) {
    return nanoseconds.empty() ? otherwise : fixed_point(nanoseconds);
}

}  // namespace

void TraceEvents::add(const Fields& event, const Fields& args) {
    const std::string_view phase = event("ph");
    if (phase == "M") {
        add_name(event, args);
    }
    if (!is_any(phase, {"X", "B", "E"})) {
        return;
    }
    const std::optional<int64_t> start = time_of(args("BeginNs"), fixed_point(event("ts"), 3));
    const std::optional<int64_t> length = fixed_point(event("dur"), 3);
    const std::optional<int64_t> finish =
        time_of(args("EndNs"), start && length ? std::optional(*start + *length) : start);
    if (!start || !finish || (phase == "X" && *finish < *start)) {
        ++without_time_;
        return;
    }
    latest_ = std::max(latest_, *finish);
    if (phase == "X") {
        end(span_of(event, args, *start), *finish);
        return;
    }
    std::vector<Span>& open =
        begun_[std::pair<std::string, std::string>(event("pid"), event("tid"))];
    if (phase == "B") {
        open.push_back(span_of(event, args, *start));
    } else if (!open.empty()) {
        end(open.back(), *start);
        open.pop_back();
    }
}

Capture::Call TraceEvents::call_of(const Fields& event, const Fields& args,
                                   std::string_view category) {
    std::string storage;
    const std::string_view name = without_address(event("name"), storage);
    const bool may_be_of_runtime = contains(category, "runtime") || contains(category, "driver") ||
                                   contains(category, "api") ||
                                   (category.empty() && !name.starts_with("cu"));
    const uint32_t region = capture_.call_region(name, may_be_of_runtime);
    if (const trace::Paradigm paradigm = capture_.regions[region].paradigm;
        paradigm != trace::Paradigm::User) {
        device_kind_ = paradigm == trace::Paradigm::Hip ? "AMD GPU" : "NVIDIA GPU";
    }
    // Kineto gives some Python calls the pid 0.
    const bool lacks_pid = category == "python_function" && event("pid") == "0";
    if (!lacks_pid) {
        last_pid_ = pid_of(event, args);
        if (!std::exchange(has_seen_pid_, true)) {
            tracks_.learn_pid(last_pid_);
        }
    }
    const otf2::StackId id = stack_id_of(args);
    if (may_be_of_runtime && name.ends_with("Query")) {
        queries_.push_back(id);
    } else if (const uint64_t size =
                   may_be_of_runtime && contains(name, "Mem") ? size_in(args) : 0) {
        sizes_[id] = size;
    }
    return {tracks_.thread(last_pid_, event("tid")), region, 0, 0, id};
}

TraceEvents::Span TraceEvents::span_of(const Fields& event, const Fields& args, int64_t start) {
    const std::string category = lower_case(event("cat"));
    const Kind kind = kind_of(category, event, args);
    Span span;
    if (kind == Kind::Call) {
        span.call = call_of(event, args, category);
        span.call->start = start;
    } else if (kind == Kind::Kernel || kind == Kind::Copy) {
        const otf2::StreamId stream = tracks_.stream(stream_of(event, args), args("context"));
        span.work = {stream,
                     capture_.work_region(event("name"), kind == Kind::Copy),
                     start,
                     start,
                     stack_id_of(args),
                     kind == Kind::Copy ? size_in(args) : 0,
                     group_of(args, stream)};
        span.lacks_size = kind == Kind::Copy && span.work->bytes == 0 && span.work->launch != 0;
        span.ending = ending_of(args("Collective name"));
        unpaired_ += kind == Kind::Kernel && is_of_a_pair(args) ? 1 : 0;
    } else if (kind == Kind::Synchronisation) {
        add_synchronisation(event, args);
    }
    return span;
}

void TraceEvents::end(Span span, int64_t time) {
    if (span.call) {
        span.call->end = std::max(time, span.call->start);
        capture_.add(*span.call);
    } else if (span.work) {
        span.work->end = std::max(time, span.work->start);
        if (span.lacks_size) {
            unsized_copies_.push_back(*span.work);
        } else {
            capture_.add(*span.work, span.ending);
        }
    }
}

void TraceEvents::add_synchronisation(const Fields& event, const Fields& args) {
    const std::string_view kind = args("cuda_sync_kind");
    const otf2::StackId call = stack_id_of(args);
    const StreamKey own = stream_of(event, args);
    const otf2::StackId recorded = whole_number(args("wait_on_cuda_event_record_corr_id"));
    if (kind == "Context Sync") {
        device_syncs_.emplace_back(call, own.device);
    } else if (kind == "Stream Sync") {
        awaits_.push_back({call, none<otf2::StreamId>, tracks_.stream(own), call});
    } else if (recorded != 0) {
        const otf2::StreamId waiter =
            kind == "Stream Wait Event" ? tracks_.stream(own) : none<otf2::StreamId>;
        const StreamKey awaited{own.pid, own.device, std::string(args("wait_on_stream"))};
        awaits_.push_back({call, waiter, tracks_.stream(awaited), recorded});
    }
}

void TraceEvents::add_name(const Fields& event, const Fields& args) {
    if (event("name") == "process_name" && !args("name").empty()) {
        tracks_.name_process(event("pid"), args("name"));
    } else if (event("name") == "thread_name" && !args("name").empty()) {
        tracks_.name_thread(event("pid"), event("tid"), args("name"));
    }
}

// AMD's tools have the size only in the call, which may come later in the file.
void TraceEvents::add_unsized_copies() {
    for (; !unsized_copies_.empty(); unsized_copies_.pop_front()) {
        otf2::Work& copy = unsized_copies_.front();
        copy.bytes = sizes_.take(copy.launch).value_or(0);
        capture_.add(copy);
    }
}

// A query has a synchronisation's record, but waits for nothing.
void TraceEvents::add_awaits() {
    std::sort(queries_.begin(), queries_.end());
    for (; !awaits_.empty(); awaits_.pop_front()) {
        if (!std::binary_search(queries_.begin(), queries_.end(), awaits_.front().call)) {
            capture_.devices.add(awaits_.front());
        }
    }
    for (const auto& [call, device] : device_syncs_) {
        for (const auto& [key, stream] : tracks_.streams()) {
            if (key.device == device) {
                capture_.devices.add(otf2::Await{call, none<otf2::StreamId>, stream, call});
            }
        }
    }
}

void TraceEvents::finish(const std::string& file) {
    uint64_t unended = 0;
    for (const auto& [thread, open] : begun_) {
        for (const Span& span : open) {
            end(span, latest_);
            ++unended;
        }
    }
    add_unsized_copies();
    add_awaits();
    if (unpaired_ > 0) {
        capture_.notes.insert(
            "sends and receives on devices are not paired in groups of more than two ranks, so "
            "their waits count as transfers");
    }
    if (unended > 0) {
        capture_.notes.insert(fmt::format("{} has {} without an end; the trace's end stands in",
                                          file, counted(unended, "event")));
    }
    if (without_time_ > 0) {
        capture_.notes.insert(fmt::format("{} has {} without a usable time, left out", file,
                                          counted(without_time_, "event")));
    }
}

}  // namespace waitscope::formats
