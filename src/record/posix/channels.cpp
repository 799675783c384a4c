#include "record/posix/channels.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

struct SocketName {
    bool is_unnamed() const { return length <= offsetof(sockaddr_un, sun_path); }
    uint64_t hash() const {
        return hash_of(
            {reinterpret_cast<const char*>(&address), std::min<size_t>(length, sizeof(address))});
    }
    // It lies at the same place for IPv6.
    uint64_t port() const { return reinterpret_cast<const sockaddr_in*>(&address)->sin_port; }

    sockaddr_storage address{};
    socklen_t length = sizeof(address);
};

using SocketFunction = Next<Word(WAITSCOPE_WORDS_6(Word))>;

Word exchange(const Registers& from, Region region, SocketFunction& next,
              const std::array<Word, 6>& words) {
    const auto real = [&] { return std::apply(next, words); };
    Location* location = location_for_users_call(from);
    const std::optional<Channel> channel =
        location == nullptr ? std::nullopt : Channel::of(static_cast<int>(words[0]));
    if (!channel) {
        return real();
    }
    RuntimeCall call(*location, region, from);
    return run_on_channel(call, *channel, region == Region::recv, real);
}

}  // namespace

// Seeking rules files out first, since a parallel file system may answer fstat slowly.
std::optional<Channel> Channel::of(int descriptor) {
    const Unnoticed unnoticed;
    struct stat status {};
    if (::lseek(descriptor, 0, SEEK_CUR) >= 0 || errno != ESPIPE ||
        ::fstat(descriptor, &status) != 0) {
        return std::nullopt;
    }
    if (S_ISFIFO(status.st_mode)) {
        const uint64_t pipe = mixed(status.st_dev, status.st_ino);
        return Channel(pipe, pipe);
    }
    return S_ISSOCK(status.st_mode) ? of_socket(descriptor, status.st_ino) : std::nullopt;
}

std::optional<Channel> Channel::of_socket(int descriptor, uint64_t inode) {
    SocketName own;
    SocketName peer;
    if (::getsockname(descriptor, reinterpret_cast<sockaddr*>(&own.address), &own.length) != 0 ||
        ::getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer.address), &peer.length) != 0) {
        return std::nullopt;
    }
    if (own.address.ss_family != AF_UNIX) {
        return Channel(mixed(own.port(), peer.port()), mixed(peer.port(), own.port()));
    }
    // The ends of a socketpair have no names, but the kernel numbers them one after the other.
    if (own.is_unnamed() && peer.is_unnamed()) {
        return Channel(inode, inode - 1, inode + 1);
    }
    // A client without a name goes by its process.
    ucred credentials{};
    socklen_t size = sizeof(credentials);
    ::getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &credentials, &size);
    const uint64_t here = own.is_unnamed() ? this_process.id() : own.hash();
    const uint64_t there = peer.is_unnamed() ? credentials.pid : peer.hash();
    return Channel(mixed(here, there), mixed(there, here));
}

void Channel::list_wakers(bool reads, WakeKeys& keys) const {
    const Awaited what = reads ? Awaited::Data : Awaited::Room;
    keys.add(key_of(what, peer_));
    if (other_peer_ != 0) {
        keys.add(key_of(what, other_peer_));
    }
}

#define WAITSCOPE_SOCKET_WRAPPER(name, region)                                  \
    WAITSCOPE_WRAPPER(name, 6) {                                                \
        static constinit SocketFunction next{#name};                            \
        return exchange(caller(), Region::region, next, {WAITSCOPE_WORDS_6()}); \
    }

WAITSCOPE_SOCKET_WRAPPER(recv, recv)
WAITSCOPE_SOCKET_WRAPPER(__recv_chk, recv)
WAITSCOPE_SOCKET_WRAPPER(recvfrom, recv)
WAITSCOPE_SOCKET_WRAPPER(recvmsg, recv)
WAITSCOPE_SOCKET_WRAPPER(send, send)
WAITSCOPE_SOCKET_WRAPPER(sendto, send)
WAITSCOPE_SOCKET_WRAPPER(sendmsg, send)

}  // namespace waitscope::record
