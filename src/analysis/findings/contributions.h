#pragma once

#include "analysis/findings/finding.h"
#include "analysis/findings/path_facts.h"

namespace waitscope::analysis {

// A subject's seconds by call path, and the same in terms that a user can take in.
class Contributions {
public:
    // A function with a fiftieth of the whole is a contribution, from wherever it is called.
    // Smaller ones add up in their callers until they reach that there.
    Contributions(const PathFacts& paths, const IdVector<CallPathId, double>& seconds);

    // Largest first.
    const std::vector<Contribution>& list() const { return list_; }
    double total() const { return total_; }
    // With those of its helpers.
    double seconds_of(CallPathId owner) const { return of_owners_[owner]; }
    // Null for a path that has no part in the subject.
    const Contribution* of(CallPathId path) const {
        return places_[path] == no_place ? nullptr : &list_[places_[path]];
    }

private:
    static constexpr uint32_t no_place = UINT32_MAX;

    void add_functions(const PathFacts& paths, const IdVector<CallPathId, double>& seconds);
    void add_callers(const profile::Profile& profile, const IdVector<CallPathId, double>& seconds);
    void sort();

    std::vector<Contribution> list_;
    IdVector<CallPathId, uint32_t> places_;
    IdVector<CallPathId, double> of_owners_;
    double total_ = 0;
};

// Equal for the call paths that are one function to the user.
using FunctionKey = std::array<uint64_t, 3>;
FunctionKey function_of(const PathFacts& paths, CallPathId path);

}  // namespace waitscope::analysis
