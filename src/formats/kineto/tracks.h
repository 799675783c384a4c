#pragma once

#include <map>

#include "formats/import/capture.h"

namespace waitscope::formats {

// What a file says outside its events, before or after them.
struct TraceHeader {
    std::string host = trace::unknown_host;
    std::optional<uint32_t> rank{};
    int64_t base_time = 0;
    std::string device_kind{};
    bool has_own_devices = false;
};

struct StreamKey {
    std::string pid;
    uint32_t device;
    std::string stream;

    auto tie() const { return std::tie(pid, device, stream); }
    bool operator<(const StreamKey& other) const { return tie() < other.tie(); }
};

// Makes processes, threads and streams of one file's pids and tids.
class Tracks {
public:
    explicit Tracks(Capture& capture) : capture_(capture) {}

    ThreadNumber thread(std::string_view pid, std::string_view tid);
    otf2::StreamId stream(const StreamKey& key, std::string_view context = "");
    const std::map<StreamKey, otf2::StreamId>& streams() const { return streams_; }

    // For the threads so far, which were all made without one.
    void learn_pid(std::string_view pid);
    void name_process(std::string_view pid, std::string_view name);
    void name_thread(std::string_view pid, std::string_view tid, std::string_view name);

    void finish(const TraceHeader& header);

private:
    using ThreadKey = std::pair<std::string, std::string>;

    ProcessNumber process(const std::string& pid);

    Capture& capture_;
    std::map<std::string, ProcessNumber> processes_;
    std::map<ThreadKey, ThreadNumber> threads_;
    std::map<StreamKey, otf2::StreamId> streams_;
    std::map<std::string, std::string> process_names_;
    std::map<ThreadKey, std::string> thread_names_;
};

}  // namespace waitscope::formats
