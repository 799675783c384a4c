#pragma once

#include "formats/replay/arrows.h"

namespace waitscope::formats::ctf {

// Communicators as the plug-in wants them: lists of locations, in which a rank is a place. An
// inter-communicator is its two groups in a row, and each process has a self communicator of its
// own.
class Communicators {
public:
    Communicators(const Scene& scene, const Arrows& arrows);

    // For the definitions. A rank that the trace does not define is none.
    uint32_t count() const;
    std::vector<LocationId> members(uint32_t number) const;
    std::string name(uint32_t number) const;

    uint32_t number_of(trace::CommId comm, trace::ProcessId user) const;
    std::optional<uint32_t> rank_of(trace::CommId comm, trace::ProcessId process) const;
    // Only one thread of a process has its rank.
    bool has_rank(trace::CommId comm, LocationId location) const;

    // The plug-in keeps one send for each channel. So a message gets a made-up tag if an earlier
    // one with its own may still be on its way.
    uint32_t tag_of(ArrowId arrow) const;
    uint32_t tag_of_unmatched(LocationId from, trace::CommId comm, trace::ProcessId to,
                              uint32_t tag, Nanoseconds time) const;

private:
    struct Channel {
        uint32_t comm;
        trace::ProcessId from;
        trace::ProcessId to;
        uint32_t tag;

        bool operator==(const Channel&) const = default;
    };

    void choose_tags();

    const Arrows& arrows_;
    const trace::Definitions& definitions_;
    bool has_self_ = false;
    std::vector<bool> has_own_tag_;
    FlatMap<Channel, Nanoseconds> busy_until_;
};

}  // namespace waitscope::formats::ctf
