#pragma once

#include <gmock/gmock.h>

#include <string>

#include "support/test_trace.h"

namespace waitscope::test {

// Whether this is the build for glibc 2.28.
inline constexpr bool is_portable = IS_PORTABLE;

struct Outcome {
    int status;
    std::string out;
    std::string err;
};

// Half a second is planted. A busy machine delays either side by some of its time slices. The range
// ends at twice its start, so a wait that passes would fail if it were counted twice.
inline const auto about_the_planted_time = testing::AllOf(testing::Gt(0.38), testing::Lt(0.76));

// For a wait whose length depends on the machine's load: it must fill more than half of the calls
// that took `seconds`. Counted twice, it would not fit into them.
inline auto most_of(double seconds) {
    return testing::AllOf(testing::Gt(0.51 * seconds), testing::Lt(1.01 * seconds));
}

// The call path of the first finding's cause.
std::string first_cause(const Analysed& analysed);

// Tests that use waitscope as its users do, each in a folder of its own.
class Shell : public testing::Test {
protected:
    // waitscope and the test programs are on the PATH, and $MPIRUN may oversubscribe.
    Outcome sh(const std::string& script) const;
    bool has(const std::string& program) const { return sh("command -v " + program).status == 0; }

    // Analyses the archive in `directory`, once otf2-print has accepted it.
    Analysed valid_archive(const std::string& directory = "out") const;

    // Runs a script that records into "out", and expects it to go well.
    Analysed record(const std::string& script) const;

    // The script fails with `status` and one line on standard error that holds `cause`.
    void expect_refusal(const std::string& script, int status, const std::string& cause) const;

    const Scratch folder;

private:
    const Scratch private_;
};

}  // namespace waitscope::test
