#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace waitscope::check {

enum class Severity : uint8_t {
    Violation,  // The archive is not valid.
    Warning,    // It is valid, but lacks something, as that of a killed run does.
};

// How often one rule is broken, and the first few places.
struct Breach {
    Severity severity;
    std::string rule;  // What should be.
    uint64_t count = 0;
    std::vector<std::string> places{};  // What is wrong, and where.
};

class Verdict {
public:
    // `describe` runs only for the places that are kept.
    template <class Describe>
    void add(Severity severity, std::string_view rule, Describe&& describe, uint64_t count = 1) {
        constexpr size_t most_places = 3;
        auto breach = std::find_if(breaches_.begin(), breaches_.end(), [&](const Breach& each) {
            return each.rule == rule && each.severity == severity;
        });
        if (breach == breaches_.end()) {
            breach = breaches_.insert(breach, {severity, std::string(rule)});
        }
        breach->count += count;
        if (breach->places.size() < most_places) {
            breach->places.push_back(describe());
        }
    }

    const std::vector<Breach>& breaches() const { return breaches_; }

    uint64_t count(Severity severity) const {
        uint64_t total = 0;
        for (const Breach& breach : breaches_) {
            total += breach.severity == severity ? breach.count : 0;
        }
        return total;
    }

private:
    std::vector<Breach> breaches_;
};

}  // namespace waitscope::check
