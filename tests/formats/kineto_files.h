#pragma once

#include <fmt/format.h>

#include "formats/imported.h"

namespace waitscope::test {

inline std::string span_event(const std::string& category, const std::string& name,
                              const std::string& start, const std::string& length,
                              const std::string& args = "", int tid = 7) {
    const bool is_on_host = category == "cpu_op" || category == "cuda_runtime";
    return fmt::format(
        R"({{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        category, name, is_on_host ? 99 : 0, is_on_host ? 99 : tid, start, length, args);
}

class Kineto : public Importing {
protected:
    Path file(const std::vector<std::string>& events, const std::string& header = "",
              const std::string& name = "trace.json") const {
        write_file(scratch / name,
                   fmt::format("{{\"traceEvents\":[{}]{}}}", fmt::join(events, ",\n"), header));
        return scratch / name;
    }

    Path text(const std::string& content) const {
        write_file(scratch / "text.json", content);
        return scratch / "text.json";
    }

    Path rank_file(int rank, const std::string& header, int64_t start, int64_t end) const {
        const std::string group = R"("Process Group Name":"0","Process Group Ranks":"[0, 1]")";
        return file(
            {span_event("kernel", "ncclDevKernel_AllReduce", std::to_string(start),
                        std::to_string(end - start), group)},
            fmt::format(R"(,"distributedInfo":{{"backend":"nccl","rank":{}}}{})", rank, header),
            fmt::format("{}.json", 1 - rank));
    }
};

}  // namespace waitscope::test
