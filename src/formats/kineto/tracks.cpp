#include "formats/kineto/tracks.h"

#include <fmt/core.h>

namespace waitscope::formats {

ProcessNumber Tracks::process(const std::string& pid) {
    const auto [entry, is_new] = processes_.try_emplace(pid, capture_.processes.next_id());
    if (is_new) {
        capture_.processes.add({"(program)"});
    }
    return entry->second;
}

ThreadNumber Tracks::thread(std::string_view pid, std::string_view tid) {
    const auto [entry, is_new] =
        threads_.try_emplace(ThreadKey(pid, tid), capture_.threads.next_id());
    if (is_new) {
        capture_.threads.add(
            {process(entry->first.first), fmt::format("thread {}", tid), pid == tid});
    }
    return entry->second;
}

otf2::StreamId Tracks::stream(const StreamKey& key, std::string_view context) {
    const auto [entry, is_new] = streams_.try_emplace(key);
    if (is_new) {
        const std::string name =
            key.stream.starts_with("stream") ? key.stream : "stream " + key.stream;
        entry->second =
            capture_.add_stream({{"GPU", key.device}, "Context", name}, ProcessNumber{});
    }
    if (!context.empty()) {
        capture_.devices.stream(entry->second).context = fmt::format("Context {}", context);
    }
    return entry->second;
}

void Tracks::learn_pid(std::string_view pid) {
    if (auto process = processes_.extract("")) {
        process.key() = pid;
        processes_.insert(std::move(process));
        for (const auto& [key, number] : std::exchange(threads_, {})) {
            threads_[ThreadKey(pid, key.second)] = number;
            capture_.threads[number].is_main = pid == key.second;
        }
    }
}

void Tracks::name_process(std::string_view pid, std::string_view name) {
    process_names_[std::string(pid)] = name;
}

void Tracks::name_thread(std::string_view pid, std::string_view tid, std::string_view name) {
    thread_names_[ThreadKey(pid, tid)] = name;
}

// Kineto's pid of a stream is its device. Such a stream is of the process that was seen first.
void Tracks::finish(const TraceHeader& header) {
    ProcessNumber first = processes_.empty() ? process("") : none<ProcessNumber>;
    for (const auto& [pid, number] : processes_) {
        Capture::Process& entry = capture_.processes[number];
        const auto name = process_names_.find(pid);
        entry = {.program = name != process_names_.end() ? name->second : entry.program,
                 .host = header.host,
                 .rank = header.rank,
                 .shift = header.base_time,
                 .has_own_devices = header.has_own_devices};
        first = std::min(first, number);
    }
    for (const auto& [key, name] : thread_names_) {
        if (const auto found = threads_.find(key); found != threads_.end()) {
            capture_.threads[found->second].name = name;
        }
    }
    for (const auto& [key, id] : streams_) {
        const auto owner = processes_.find(key.pid);
        capture_.streams[id].process = owner == processes_.end() ? first : owner->second;
        capture_.devices.stream(id).device.kind = header.device_kind;
    }
}

}  // namespace waitscope::formats
