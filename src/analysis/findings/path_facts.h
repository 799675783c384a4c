#pragma once

#include <span>

#include "analysis/region_traits.h"

namespace waitscope::analysis {

// What a call path's own time is, as a cause of waits.
enum class PathRole : uint8_t {
    Work,     // The program's own. Only this can be balanced.
    LostCpu,  // All of it, or most.
    Mpi,      // Or gloo.
    Runtime,  // Of OpenMP, Pthreads or a device, or the recorder's.
    Stream,
    Edge,  // MPI_Init, MPI_Finalize and pauses, about which users can do nothing.
};

// What the findings need to know of a profile's call paths.
class PathFacts {
public:
    // `set_up_seconds` has each path's time up to the end of the first step, or is empty.
    explicit PathFacts(const profile::Profile& profile,
                       std::span<const double> set_up_seconds = {});

    const profile::Profile& profile() const { return profile_; }
    const RegionTraits& traits(CallPathId path) const {
        return traits_[profile_.paths[path].region];
    }
    PathRole role(CallPathId path) const { return roles_[path]; }
    bool is_of_set_up(CallPathId path) const { return is_of_set_up_[raw(path)]; }
    // Time in exp or memcpy is their caller's work, and no cause of its own.
    CallPathId owner(CallPathId path) const { return owners_[path]; }

    // Each location's time in each path, without its waits.
    const std::vector<profile::Cell>& own_time() const { return own_time_; }
    // The part of that in which the thread was ready to run, and had no core.
    const std::vector<profile::Cell>& lost_time() const { return lost_time_; }

    IdVector<CallPathId, double> by_path(const std::vector<profile::Cell>& cells) const;

private:
    void find_times();
    void find_roles(std::span<const double> set_up_seconds);

    const profile::Profile& profile_;
    IdVector<trace::RegionId, RegionTraits> traits_;
    IdVector<CallPathId, PathRole> roles_;
    IdVector<CallPathId, CallPathId> owners_;
    std::vector<bool> is_of_set_up_;
    std::vector<profile::Cell> own_time_;
    std::vector<profile::Cell> lost_time_;
};

}  // namespace waitscope::analysis
