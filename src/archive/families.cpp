#include "archive/families.h"

#include <map>

namespace waitscope::archive {
namespace {

struct Member {
    Journal* journal;
    Member* parent = nullptr;  // If that is recorded.
    Member* head = nullptr;    // Of a worker: the first of its ancestors that is none.
    bool is_launcher = false;
    bool has_workers = false;
};

// A process that calls exec has a journal before and one after, with the same id.
std::vector<Member> link_to_parents(std::vector<Journal>& journals) {
    std::vector<Member> members;
    members.reserve(journals.size());
    std::map<std::pair<std::string, uint64_t>, Member*> latest;
    for (Journal& journal : journals) {
        Member& member = members.emplace_back(Member{&journal});
        if (!journal.ancestors.empty()) {
            member.parent = latest[{journal.host, journal.ancestors.front()}];
        }
        latest[{journal.host, journal.process_id}] = &member;
    }
    return members;
}

// A rank's workers inherit the variables that it has its rank from.
bool is_trainer(const Member& member) {
    for (const Member* above = member.parent; above != nullptr; above = above->parent) {
        if (above->journal->rank) {
            return false;
        }
    }
    return member.journal->trainer && !member.journal->rank;
}

bool is_worker(const Member& member) {
    const Journal& journal = *member.journal;
    if (member.parent == nullptr || journal.rank) {
        return false;
    }
    return journal.is_forked ? journal.is_worker
                             : journal.is_python && member.parent->journal->is_python;
}

bool belongs_in_archive(const Member& member) {
    if (member.head != nullptr) {
        return !member.head->is_launcher;
    }
    const Journal& journal = *member.journal;
    return !member.is_launcher && (journal.is_parallel || journal.rank || member.has_workers);
}

}  // namespace

std::vector<Journal> choose_processes(std::vector<Journal> journals) {
    std::vector<Member> members = link_to_parents(journals);
    for (Member& member : members) {
        if (is_trainer(member)) {
            member.journal->rank = member.journal->trainer;
            member.journal->rank->world.insert(0, "torch ");
            for (Member* above = member.parent; above != nullptr; above = above->parent) {
                above->is_launcher = true;
            }
        } else if (is_worker(member)) {
            member.head = member.parent->head != nullptr ? member.parent->head : member.parent;
            member.head->has_workers = true;
            // A pool ends its idle workers with a signal, and nothing is wrong with that.
            member.journal->has_exited |= member.head->journal->has_exited;
            member.journal->works_for = member.head->journal->path;
        }
    }
    std::vector<Journal> chosen;
    for (const Member& member : members) {
        if (belongs_in_archive(member)) {
            chosen.push_back(std::move(*member.journal));
        }
    }
    return chosen;
}

}  // namespace waitscope::archive
