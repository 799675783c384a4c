#pragma once

#include <deque>
#include <map>
#include <vector>

#include "otf2/device_work.h"

namespace waitscope::otf2 {

// Finds the two pieces of work, or the call and the piece, that each Await is about.
class Awaits {
public:
    struct Link {
        StreamId stream;
        StackId launch;   // With the stream: the work that this is said of.
        bool is_waiting;  // For the work of `other`. If not, the call `other` waits for it.
        StackId other;

        auto key() const { return std::pair(stream, launch); }
    };

    void note(const Work& work);
    void add(const Await& await) { awaits_.push_back(await); }

    // Once all are added.
    void resolve();
    std::span<const Link> of(const Work& work) const;

private:
    StackId last_up_to(StreamId stream, StackId until) const;
    StackId first_from(StreamId stream, StackId from) const;

    std::map<StreamId, std::deque<StackId>> launches_;
    std::deque<Await> awaits_;
    std::vector<Link> links_;
};

}  // namespace waitscope::otf2
