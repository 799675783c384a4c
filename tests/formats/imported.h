#pragma once

#include <gmock/gmock.h>
#include <sqlite3.h>

#include "base/error.h"
#include "check/check.h"
#include "formats/import/import.h"
#include "support/test_trace.h"

namespace waitscope::test {

using ProblemCounts = std::map<std::string, uint64_t>;

class Importing : public testing::Test {
protected:
    Path archive_of(const std::vector<Path>& files) {
        Path directory = outputs_ / std::to_string(++count_);
        std::filesystem::create_directory(directory);
        summary = formats::import_traces(files, directory);
        return directory;
    }

    // Also expects the archive to be flawless.
    Analysed imported(const std::vector<Path>& files) {
        const Path directory = archive_of(files);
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

    Path sqlite_file(const std::string& name, const std::string& script) const {
        Path file = scratch / name;
        std::filesystem::remove(file);
        sqlite3* connection = nullptr;
        sqlite3_open(file.c_str(), &connection);
        EXPECT_EQ(sqlite3_exec(connection, script.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
            << sqlite3_errmsg(connection);
        sqlite3_close(connection);
        return file;
    }

    static int64_t nanoseconds(double seconds) { return std::llround(seconds * 1e9); }

    const Scratch scratch;
    formats::Imported summary;

private:
    const Scratch outputs_;
    int count_ = 0;
};

}  // namespace waitscope::test
