#include "archive/process_definitions.h"

#include <fmt/format.h>

namespace waitscope::archive {

namespace layout = record::layout;
using codec::Mapping;

void ProcessDefinitions::add(const Journal& journal, codec::Translation& translation) {
    for (const std::string& word : journal.command) {
        translation.table(Mapping::String).dense.push_back(raw(writer_.string(word)));
    }
    define_program(journal.command);
    define_files(journal, translation);
    define_counters(journal, translation);
}

// The k-th file that a communicator opens under a name is the same on all its ranks.
void ProcessDefinitions::define_files(const Journal& journal, codec::Translation& translation) {
    std::map<std::pair<trace::CommRef, std::string>, size_t> opened_before;
    for (const auto& [local, file] : journal.files) {
        const auto comm = static_cast<trace::CommRef>(translation.table(Mapping::Comm)(file.comm));
        const bool is_own = file.comm == layout::no_comm || file.comm == layout::self_comm;
        const auto [entry, is_new] = files_.try_emplace(
            {comm, file.name, is_own ? files_.size() : opened_before[{comm, file.name}]++});
        if (is_new) {
            entry->second = writer_.add_file(file.name, otf2::NodeRef{}, comm);
        }
        translation.table(Mapping::IoHandle).sparse.emplace_back(local, raw(entry->second));
    }
}

void ProcessDefinitions::define_counters(const Journal& journal, codec::Translation& translation) {
    for (const auto& [local, members] : journal.counters) {
        std::vector<std::pair<std::string, trace::Counter::Mode>> key;
        for (const trace::Counter& member : members) {
            key.emplace_back(member.name, member.mode);
        }
        const auto [entry, is_new] = counters_.try_emplace(key);
        if (is_new) {
            entry->second = writer_.add_counters(members);
        }
        translation.table(Mapping::Metric).sparse.emplace_back(local, raw(entry->second));
    }
}

// Scalasca looks for a region like this one when it reads a ProgramBegin event.
void ProcessDefinitions::define_program(const std::vector<std::string>& command) {
    const std::string line = fmt::format("{}", fmt::join(command, " "));
    if (!command.empty() && programs_.insert(line).second) {
        writer_.add_region({Path(command.front()).filename(), "", 0, trace::RegionRole::Artificial,
                            trace::Paradigm::MeasurementSystem},
                           line);
    }
}

}  // namespace waitscope::archive
