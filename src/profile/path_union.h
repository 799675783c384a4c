#pragma once

#include <map>
#include <tuple>

#include "profile/profile.h"

namespace waitscope::profile {

// Merges call trees into that of `all`. The callees of one call path match by name. Line numbers,
// also those in names, only tell apart those of one name, since they move from build to build.
class PathUnion {
public:
    explicit PathUnion(Profile& all) : all_(all) {}

    // Returns the id that each of its paths has in the union.
    IdVector<CallPathId, CallPathId> add(const Profile& profile);

private:
    using Namesakes = std::vector<CallPathId>;

    void match(const Profile& profile, Namesakes own, CallPathId parent, Namesakes& known,
               IdVector<CallPathId, CallPathId>& ids);
    trace::RegionId region_for(const trace::Region& region, const Namesakes& siblings);

    Profile& all_;
    std::map<std::pair<CallPathId, std::string>, Namesakes> callees_;
    std::map<std::pair<std::string, std::string>, trace::RegionId> regions_;  // By name and file.
};

}  // namespace waitscope::profile
