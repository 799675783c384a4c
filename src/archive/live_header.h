#pragma once

#include <optional>
#include <vector>

#include "archive/journal.h"
#include "record/layout.h"

namespace waitscope::archive {

// All that a thread's files say apart from its events and its older nodes.
struct ThreadState {
    // Its thread may be writing. The header's version is 0 if there is no such file.
    static ThreadState read(const Path& live_file);

    bool is_open() const { return header.version != 0 && header.is_closed == 0; }

    record::layout::LiveHeader header{};
    // Where it is blocked, from the node that it has last entered inward; see `layout::Sighting`.
    std::vector<record::layout::Node> sighted_nodes;
    std::string blocked_on;
};

// The nodes that a thread has made, without the sighted ones. A parent comes before its children.
std::vector<record::layout::Node> read_own_nodes(const record::layout::LiveHeader& header,
                                                 const Path& nodes_file);

// A thread's call tree, which ends with the sighted nodes.
std::vector<record::layout::Node> read_nodes(const Journal& journal, uint32_t thread);

}  // namespace waitscope::archive
