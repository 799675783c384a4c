#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace waitscope::bench {

using Command = std::vector<std::string>;

inline Command operator+(Command first, const Command& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

struct Run {
    double seconds;
    double peak_mib;
    std::string output;
};

// Runs a command in `folder`. Throws if it fails.
Run run(const Command& command, const Path& folder);

// Runs the commands in turn, `rounds` times over, so that all meet the same noise. Returns each
// command's median time and highest peak of memory.
std::vector<Run> compare(const std::vector<Command>& commands, const Path& folder, int rounds);

double median(std::vector<double> values);

// Prints figures beside their targets, and remembers whether any was missed.
class Scorecard {
public:
    void at_most(const std::string& what, double value, double limit, const std::string& detail);
    bool all_met() const { return all_met_; }

private:
    bool all_met_ = true;
};

}  // namespace waitscope::bench
