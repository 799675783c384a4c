#pragma once

#include <optional>

#include "record/core/wakeups.h"

namespace waitscope::record {

// One end of a pipe or of a connected socket.
class Channel {
public:
    // None for files, and for sockets without a peer.
    static std::optional<Channel> of(int descriptor);

    // Reading makes room for the other end, and writing gives it data.
    WakeKey key_to_wake(bool reads) const {
        return key_of(reads ? Awaited::Room : Awaited::Data, own_);
    }
    // What may end a wait to read or to write.
    void list_wakers(bool reads, WakeKeys& keys) const;

private:
    Channel(uint64_t own, uint64_t peer, uint64_t other_peer = 0)
        : own_(own), peer_(peer), other_peer_(other_peer) {}

    static std::optional<Channel> of_socket(int descriptor, uint64_t inode);

    uint64_t own_;
    uint64_t peer_;
    uint64_t other_peer_;  // Not 0 where the peer is one of two.
};

// A child's end closes its pipes, which ends waits on them without any data.
inline WakeKey key_of_childrens_exits() {
    return key_of(Awaited::ExitOfAChild, this_process.id());
}

// Within a call that reads or writes: runs real(), and writes whom that wakes or is woken by.
template <class Real>
auto run_on_channel(RuntimeCall& call, const Channel& channel, bool reads, Real&& real) {
    call.write(wakes(channel.key_to_wake(reads)));
    const auto moved = run_until_woken(call, real, [&](auto result, WakeKeys& keys) {
        if (static_cast<ssize_t>(result) > 0) {
            channel.list_wakers(reads, keys);
        } else if (result == 0 && reads) {
            keys.add(key_of_childrens_exits());
        }
    });
    if (static_cast<ssize_t>(moved) <= 0) {
        call.mark_as_in_vain();
    }
    return moved;
}

}  // namespace waitscope::record
