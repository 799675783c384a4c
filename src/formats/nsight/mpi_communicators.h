#pragma once

#include "formats/nsight/export.h"

namespace waitscope::formats::nsight {

// Tells which handles, of all ranks in all files, are one communicator.
class Communicators {
public:
    struct Membership {
        trace::CommRef comm;
        uint32_t own_rank;
    };

    explicit Communicators(MpiRecords& records) : records_(records) {}

    // Replaces the handles of the file before.
    void read(const Export& source);
    // None for MPI_COMM_SELF and for an inter-communicator, which the export does not describe.
    std::optional<Membership> find(uint32_t world_rank, int64_t handle, int64_t time) const;

private:
    struct Handle {
        std::string key;  // The same on all members.
        Membership membership;
    };

    // A freed handle is used again, so the time of its creation is part of its name.
    using HandleName = std::tuple<uint32_t, int64_t, int64_t>;

    const Handle* handle_at(uint32_t world_rank, int64_t handle, int64_t time) const;
    void add(const Row& row);
    std::string numbered(uint32_t world_rank, const std::string& key);

    MpiRecords& records_;
    std::map<std::string, trace::CommRef> by_key_;
    std::map<HandleName, Handle> handles_;
    std::map<std::pair<uint32_t, std::string>, uint32_t> counts_;
};

}  // namespace waitscope::formats::nsight
