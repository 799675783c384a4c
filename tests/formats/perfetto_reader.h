#pragma once

#include <map>
#include <string>
#include <vector>

namespace waitscope::test {

// A Perfetto trace as its trace processor would take it. Whatever that would drop fails the test.
struct PerfettoTrace {
    explicit PerfettoTrace(const std::string& bytes);

    struct Track {
        std::string name;
        uint64_t parent = 0;
        uint64_t pid = 0;
        bool is_process = false;
    };

    struct Slice {
        uint64_t track = 0;
        std::string name;
        int64_t start = 0;
        int64_t end = -1;
        std::map<std::string, std::string> arguments;
    };

    // The slices at the two ends of an arrow.
    struct Flow {
        std::vector<size_t> from;
        std::vector<size_t> to;
    };

    std::vector<Slice> on_track(const std::string& name) const;

    std::map<uint64_t, Track> tracks;
    std::vector<Slice> slices;
    std::map<uint64_t, Flow> flows;
    std::map<uint64_t, std::vector<double>> counters;
};

}  // namespace waitscope::test
