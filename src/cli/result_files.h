#pragma once

#include <optional>
#include <string>

#include "analysis/result.h"
#include "base/file.h"
#include "report/html/html.h"

namespace waitscope::cli {

// Empty for those that are not wanted.
struct ResultPaths {
    std::string json;
    std::string cube;
    std::string html;
};

// They are opened at once, so that a bad path does not cost a long analysis.
class ResultFiles {
public:
    explicit ResultFiles(const ResultPaths& paths, std::span<const std::string> inputs = {});

    bool takes_standard_output() const { return takes_standard_output_; }
    void write(const report::PageSubject& subject);

private:
    std::optional<OutputFile> json_;
    std::optional<OutputFile> cube_;
    std::optional<OutputFile> html_;
    bool takes_standard_output_ = false;
};

}  // namespace waitscope::cli
