#include "formats/replay/call_walker.h"

namespace waitscope::formats {

CallWalker::CallWalker(const Scene& scene, LocationId location)
    : log_(scene.scan().calls[location].call_log),
      time_(scene.scan().calls[location].call_log.start()) {
    const analysis::CallTable& calls = scene.scan().calls[location];
    nodes_.reserve(calls.paths.size());
    for (const LocalPathId id : calls.paths.ids()) {
        const analysis::LocalPath& path = calls.paths[id];
        const bool is_in_task =
            path.parent == none<LocalPathId>
                ? path.region == analysis::RegionKey::of(analysis::Artificial::Tasks)
                : nodes_[path.parent].is_in_task;
        nodes_.push_back(
            {path.parent, scene.region_of(calls.global_paths[id]), 0, path.visits > 0, is_in_task});
    }
}

size_t CallWalker::depth_under(LocalPathId path) const {
    if (path == none<LocalPathId> || !nodes_[path].is_in_task) {
        return 0;
    }
    size_t depth = stack_.size();
    while (depth > 0 && nodes_[stack_[depth - 1]].is_in_task) {
        --depth;
    }
    return depth;
}

}  // namespace waitscope::formats
