#pragma once

#include <gmock/gmock.h>

#include "base/error.h"
#include "check/check.h"
#include "formats/import/import.h"
#include "support/test_trace.h"

namespace waitscope::test {

class Importing : public testing::Test {
protected:
    // Also expects the archive to be flawless.
    Analysed imported(const std::vector<Path>& files) {
        const Path directory = scratch / ("out" + std::to_string(++count_));
        std::filesystem::create_directory(directory);
        summary = formats::import_traces(files, directory);
        EXPECT_THAT(check::check(otf2::ArchiveReader(directory)).breaches(), testing::IsEmpty());
        return analyze(directory);
    }

    std::string refusal(const Path& file) {
        try {
            imported({file});
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    }

    static int64_t nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

    const Scratch scratch;
    formats::Imported summary;

private:
    int count_ = 0;
};

}  // namespace waitscope::test
