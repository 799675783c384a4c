#include "otf2/system_tree.h"

namespace waitscope::otf2 {

SystemTree::SystemTree(ArchiveWriter& writer)
    : writer_(writer),
      machine_(writer.add_node("machine", "Linux", Domain::Machine, none<NodeRef>)) {}

NodeRef SystemTree::host(const std::string& name) {
    const auto [entry, is_new] = hosts_.try_emplace(name);
    if (is_new) {
        entry->second = writer_.add_node("node", name, Domain::SharedMemory, machine_);
    }
    return entry->second;
}

NodeRef SystemTree::device(NodeRef host, const DeviceName& name) {
    if (const auto known = by_uuid_.find({host, name.kind, name.uuid}); known != by_uuid_.end()) {
        return known->second;
    }
    const auto is_another_device = [&](uint32_t index) {
        const auto taken = by_index_.find({host, name.kind, index});
        return !name.uuid.empty() && taken != by_index_.end() && with_uuid_.contains(taken->second);
    };
    uint32_t index = name.index;
    while (is_another_device(index)) {
        ++index;
    }
    const auto [entry, is_new] = by_index_.try_emplace({host, name.kind, index});
    if (is_new) {
        entry->second =
            writer_.add_node(name.kind, std::to_string(index), Domain::AcceleratorDevice, host);
    }
    if (!name.uuid.empty()) {
        by_uuid_[{host, name.kind, name.uuid}] = entry->second;
        with_uuid_.insert(entry->second);
    }
    return entry->second;
}

}  // namespace waitscope::otf2
