#include "formats/otf1/teams.h"

#include "formats/import/groups.h"
#include "formats/import/import_buffer.h"

namespace waitscope::formats::otf1 {

Teams::Teams(const Definitions& definitions, otf2::ArchiveWriter& writer, const Path& scratch)
    : store_({.in_memory = import_buffer, .mapped = import_buffer, .folder = scratch}) {
    read_visits(definitions);
    if (visits_.empty()) {
        return;
    }
    define_openmp_locations(writer, definitions.thread_counts());
    uint64_t first_member = 0;
    for (const Rank& rank : definitions.ranks) {
        if (has_regions(rank.threads.front())) {
            form_teams(rank, first_member, writer);
        }
        first_member += rank.threads.size();
    }
}

trace::CommRef Teams::team(Token thread, size_t region) const {
    const auto found = visits_.find(thread);
    return found != visits_.end() && region < found->second.size() ? found->second[region].team
                                                                   : none<trace::CommRef>;
}

void Teams::read_visits(const Definitions& definitions) {
    std::unordered_map<Token, Purpose> purposes;
    bool has_forks = false;
    for (const auto& [token, function] : definitions.functions) {
        purposes[token] = purpose_of(function, definitions);
        has_forks = has_forks || purposes[token] == Purpose::Forks;
    }
    std::unordered_map<Token, uint32_t>
        depths;  // Of the calls within a region, with the region itself.
    const auto follow = [&](Token thread, uint64_t time, const Record& event) {
        const auto process = definitions.processes.find(thread);
        uint32_t& depth = depths[thread];
        if (event.kind() == "L" && depth > 0 && --depth == 0) {
            visits_.at(thread).back().end = time;
        } else if (event.kind() == "E" && depth > 0) {
            ++depth;
        } else if (event.kind() == "E" && process != definitions.processes.end() &&
                   marks_region(purposes[event.subject()], process->second)) {
            visits_.try_emplace(thread, store_).first->second.push_back({time, UINT64_MAX});
            depth = 1;
        }
    };
    trace::Problems found_again_later;
    for (size_t file = 0; has_forks && file < definitions.event_files.size(); ++file) {
        for_each_event(definitions.event_files[file], found_again_later, follow);
    }
}

// A team has the threads that entered a region between the fork and the join.
void Teams::form_teams(const Rank& rank, uint64_t first_member, otf2::ArchiveWriter& writer) {
    std::map<std::vector<uint64_t>, trace::CommRef> teams;
    std::vector<size_t> next(rank.threads.size());
    for (Visit& fork : visits_.at(rank.threads.front())) {
        std::vector<uint64_t> members = {first_member};
        std::vector<Visit*> visits = {&fork};
        for (size_t thread = 1; thread < rank.threads.size(); ++thread) {
            if (Visit* visit = visit_during(fork, rank.threads[thread], next[thread])) {
                members.push_back(first_member + thread);
                visits.push_back(visit);
            }
        }
        const auto [team, is_new] = teams.try_emplace(members);
        if (is_new) {
            const trace::GroupRef group =
                writer.add_group(otf2::GroupType::CommGroup, trace::Paradigm::OpenMp, members);
            team->second =
                writer.add_comm("Team", group, none<trace::GroupRef>, none<trace::CommRef>);
        }
        for (Visit* visit : visits) {
            visit->team = team->second;
        }
    }
}

// The search goes on from `next`.
Teams::Visit* Teams::visit_during(const Visit& fork, Token thread, size_t& next) {
    const auto found = visits_.find(thread);
    if (found == visits_.end()) {
        return nullptr;
    }
    store::Column<Visit>& visits = found->second;
    while (next < visits.size() && visits[next].start < fork.start) {
        ++next;
    }
    return next < visits.size() && visits[next].start < fork.end ? &visits[next++] : nullptr;
}

}  // namespace waitscope::formats::otf1
