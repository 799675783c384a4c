#pragma once

#include <optional>
#include <string>

#include "analysis/result.h"
#include "base/file.h"

namespace waitscope::cli {

// Empty for those that are not wanted.
struct ResultPaths {
    std::string json;
    std::string cube;
};

// They are opened at once, so that a bad path does not cost a long analysis.
class ResultFiles {
public:
    explicit ResultFiles(const ResultPaths& paths);

    bool takes_standard_output() const { return takes_standard_output_; }
    void write(const analysis::Result& result);

private:
    std::optional<OutputFile> json_;
    std::optional<OutputFile> cube_;
    bool takes_standard_output_ = false;
};

}  // namespace waitscope::cli
