#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace waitscope::archive {

// What is missing from a recording, by its reason.
class Losses {
public:
    // `seconds` is from when, or negative if that is not known.
    void add(const std::string& reason, uint32_t rank, double seconds = -1);

    // A line for each reason, with its ranks and the earliest time.
    std::vector<std::string> describe() const;

private:
    struct Loss {
        std::set<uint32_t> ranks;
        double since = -1;
    };

    std::map<std::string, Loss> losses_;
};

}  // namespace waitscope::archive
