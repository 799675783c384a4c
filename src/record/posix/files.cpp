// File I/O, with --io. Reads and writes on pipes and sockets are always recorded.

#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>

#include "record/core/call.h"
#include "record/posix/channels.h"
#include "record/system/handle_table.h"
#include "record/system/next.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

using FileFunction = Next<Word(WAITSCOPE_WORDS_5(Word))>;
using FileArguments = std::array<Word, 5>;

struct Inode {
    uint64_t device;
    uint64_t number;

    bool operator==(const Inode&) const = default;
};

// Descriptors come and go in ways that cannot all be seen, so a handle stands for a file.
constinit HandleTable<Inode, uint32_t> file_handles{true};

[[gnu::constructor]] void forget_files_at_fork() {
    ::pthread_atfork(nullptr, nullptr, [] { file_handles.abandon(); });
}

std::optional<trace::IoHandleRef> handle_of(int descriptor) {
    const Unnoticed unnoticed;
    struct stat status {};
    if (::fstat(descriptor, &status) != 0 || S_ISSOCK(status.st_mode) ||
        (status.st_mode & S_IFMT) == 0) {
        return std::nullopt;
    }
    return trace::IoHandleRef{file_handles.find_or_put({status.st_dev, status.st_ino}, [&] {
        Text link;
        link << "/proc/self/fd/" << static_cast<uint64_t>(descriptor);
        char path[1024];
        const ssize_t length = ::readlink(link.c_str(), path, sizeof(path));
        const uint32_t ref = this_process.new_file_ref();
        this_process.define(
            JournalLines().add(layout::word::file, ref, layout::no_comm,
                               std::string_view(path, std::max<ssize_t>(0, length))));
        return ref;
    })};
}

struct Request {
    int descriptor;
    trace::IoMode mode;
    uint64_t bytes;
    uint64_t unit = 1;  // Of the result.
};

bool is_reading(Region region) {
    return region == Region::read || region == Region::pread || region == Region::readv ||
           region == Region::fread;
}

Request request_of(Region region, const FileArguments& words) {
    using trace::IoMode;
    const auto descriptor = static_cast<int>(words[0]);
    const IoMode mode = is_reading(region) ? IoMode::Read : IoMode::Write;
    if (region == Region::fsync || region == Region::fdatasync) {
        return {descriptor, IoMode::Flush, 0};
    }
    if (region == Region::fread || region == Region::fwrite) {
        const Unnoticed unnoticed;
        return {::fileno(pointer_in<FILE>(words[3])), mode, words[1] * words[2], words[1]};
    }
    // Looking into the list of buffers would turn the program's EFAULT into a crash.
    return {descriptor, mode,
            region == Region::readv || region == Region::writev ? UINT64_MAX : words[2]};
}

Location* location_for_io(const Registers& from) {
    if (this_process.settings().records_io == 0) {
        return nullptr;
    }
    const Access access(Access::If::Recorded, from.sp);
    return access && !is_hidden(this_thread.unwinder().kind_at(from.pc)) ? access.get() : nullptr;
}

Word manage(const Registers& from, Region region, FileFunction& next, const FileArguments& words) {
    const auto call = [&] { return std::apply(next, words); };
    Location* location = location_for_io(from);
    return location == nullptr ? call() : RuntimeCall(*location, region, from).run(call);
}

std::optional<Channel> channel_of(Region region, const FileArguments& words) {
    const bool may_be_of_channel = region == Region::read || region == Region::write ||
                                   region == Region::readv || region == Region::writev;
    return may_be_of_channel ? Channel::of(static_cast<int>(words[0])) : std::nullopt;
}

template <class Run>
Word run_as_io(RuntimeCall& call, uint64_t id, trace::IoHandleRef handle, const Request& request,
               Run&& run) {
    call.write(
        trace::IoOperationBegin{handle, static_cast<uint8_t>(request.mode), 0, request.bytes, id});
    const Word result = run(call);
    const bool has_moved_data =
        request.mode != trace::IoMode::Flush && static_cast<ssize_t>(result) > 0;
    call.write(trace::IoOperationComplete{handle, has_moved_data ? result * request.unit : 0, id});
    return result;
}

Word transfer(const Registers& from, Region region, FileFunction& next,
              const FileArguments& words) {
    const auto real = [&] { return std::apply(next, words); };
    Location* for_channels = location_for_users_call(from);
    const std::optional<Channel> channel =
        for_channels == nullptr ? std::nullopt : channel_of(region, words);
    const auto run = [&](RuntimeCall& call) {
        return channel ? run_on_channel(call, *channel, is_reading(region), real) : call.run(real);
    };
    if (Location* location = location_for_io(from)) {
        const Request request = request_of(region, words);
        if (const std::optional<trace::IoHandleRef> handle = handle_of(request.descriptor)) {
            RuntimeCall call(*location, region, from);
            return run_as_io(call, location->new_request_id(), *handle, request, run);
        }
    }
    if (!channel) {
        return real();
    }
    RuntimeCall call(*for_channels, region, from);
    return run(call);
}

}  // namespace

#define WAITSCOPE_FILE_WRAPPER(name, region, how)                          \
    WAITSCOPE_WRAPPER(name, 5) {                                           \
        static constinit FileFunction next{#name};                         \
        return how(caller(), Region::region, next, {WAITSCOPE_WORDS_5()}); \
    }

WAITSCOPE_FILE_WRAPPER(open, open, manage)
WAITSCOPE_FILE_WRAPPER(open64, open, manage)
WAITSCOPE_FILE_WRAPPER(openat, open, manage)
WAITSCOPE_FILE_WRAPPER(openat64, open, manage)
WAITSCOPE_FILE_WRAPPER(fopen, fopen, manage)
WAITSCOPE_FILE_WRAPPER(fopen64, fopen, manage)
WAITSCOPE_FILE_WRAPPER(close, close, manage)
WAITSCOPE_FILE_WRAPPER(fclose, fclose, manage)
WAITSCOPE_FILE_WRAPPER(read, read, transfer)
WAITSCOPE_FILE_WRAPPER(__read_chk, read, transfer)
WAITSCOPE_FILE_WRAPPER(write, write, transfer)
WAITSCOPE_FILE_WRAPPER(pread, pread, transfer)
WAITSCOPE_FILE_WRAPPER(pread64, pread, transfer)
WAITSCOPE_FILE_WRAPPER(pwrite, pwrite, transfer)
WAITSCOPE_FILE_WRAPPER(pwrite64, pwrite, transfer)
WAITSCOPE_FILE_WRAPPER(readv, readv, transfer)
WAITSCOPE_FILE_WRAPPER(writev, writev, transfer)
WAITSCOPE_FILE_WRAPPER(fread, fread, transfer)
WAITSCOPE_FILE_WRAPPER(fwrite, fwrite, transfer)
WAITSCOPE_FILE_WRAPPER(fsync, fsync, transfer)
WAITSCOPE_FILE_WRAPPER(fdatasync, fdatasync, transfer)

}  // namespace waitscope::record
