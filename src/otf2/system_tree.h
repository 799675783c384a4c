#pragma once

#include <map>
#include <set>
#include <tuple>

#include "otf2/archive_writer.h"

namespace waitscope::otf2 {

// A device as one process knows it.
struct DeviceName {
    std::string kind;  // "AMD GPU"
    uint32_t index = 0;
    std::string uuid{};  // Empty if unknown.
};

// Defines the machine, its hosts and their devices, each when it is first asked for.
class SystemTree {
public:
    explicit SystemTree(ArchiveWriter& writer);

    NodeRef host(const std::string& name);
    // Processes that each see their own GPU alone all call it 0. Where UUIDs show that they mean
    // different ones, the later get the next free index.
    NodeRef device(NodeRef host, const DeviceName& name);

private:
    ArchiveWriter& writer_;
    NodeRef machine_;
    std::map<std::string, NodeRef> hosts_;
    std::map<std::tuple<NodeRef, std::string, std::string>, NodeRef> by_uuid_;
    std::map<std::tuple<NodeRef, std::string, uint32_t>, NodeRef> by_index_;
    std::set<NodeRef> with_uuid_;
};

}  // namespace waitscope::otf2
