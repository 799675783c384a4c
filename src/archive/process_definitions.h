#pragma once

#include <map>
#include <set>
#include <tuple>

#include "archive/journal.h"
#include "codec/translation.h"
#include "otf2/archive_writer.h"

namespace waitscope::archive {

// Merges the processes' programs, files and counters.
class ProcessDefinitions {
public:
    explicit ProcessDefinitions(otf2::ArchiveWriter& writer) : writer_(writer) {}

    // The translation must have its communicators.
    void add(const Journal& journal, codec::Translation& translation);

private:
    void define_program(const std::vector<std::string>& command);
    void define_files(const Journal& journal, codec::Translation& translation);
    void define_counters(const Journal& journal, codec::Translation& translation);

    otf2::ArchiveWriter& writer_;
    std::set<std::string> programs_;
    std::map<std::tuple<trace::CommRef, std::string, size_t>, trace::IoHandleRef> files_;
    std::map<std::vector<std::pair<std::string, trace::Counter::Mode>>, trace::MetricRef> counters_;
};

}  // namespace waitscope::archive
