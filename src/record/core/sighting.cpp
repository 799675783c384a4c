#include "record/core/sighting.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "record/core/thread.h"
#include "record/system/memory_reader.h"

namespace waitscope::record {

// What the kernel says of a blocked thread.
struct Sighter::SystemCall {
    // None if the thread is running.
    static std::optional<SystemCall> of(pid_t thread);
    void name_file(std::span<char> into) const;

    pid_t thread;
    long number;  // -1 in a page fault.
    uintptr_t arguments[2];
    uintptr_t sp;
    uintptr_t pc;
};

// The line has the number, six arguments unless that is -1, and then the two registers.
std::optional<Sighter::SystemCall> Sighter::SystemCall::of(pid_t thread) {
    Text path;
    path << "/proc/self/task/" << static_cast<uint64_t>(thread) << "/syscall";
    char line[256] = {};
    read_small_file(path.c_str(), line, sizeof(line) - 1);
    uintptr_t fields[9] = {};
    size_t count = 0;
    for (char *at = line, *end = nullptr; count < std::size(fields); at = end, ++count) {
        fields[count] = std::strtoull(at, &end, 0);
        if (end == at) {
            break;
        }
    }
    if (count < 3) {
        return std::nullopt;
    }
    return SystemCall{thread,
                      static_cast<long>(fields[0]),
                      {fields[1], fields[2]},
                      fields[count - 2],
                      fields[count - 1]};
}

void Sighter::SystemCall::name_file(std::span<char> into) const {
    constexpr long on_descriptors[] = {SYS_read,  SYS_write,  SYS_pread64, SYS_pwrite64,
                                       SYS_readv, SYS_writev, SYS_fsync,   SYS_fdatasync,
                                       SYS_flock, SYS_fcntl};
    if (std::ranges::count(on_descriptors, number) > 0) {
        Text link;
        link << "/proc/self/task/" << static_cast<uint64_t>(thread) << "/fd/" << arguments[0];
        [[maybe_unused]] const ssize_t length =
            ::readlink(link.c_str(), into.data(), into.size() - 1);
    } else if (number == SYS_openat) {
        MemoryReader memory(true);
        for (size_t index = 0; index + 1 < into.size(); ++index) {
            into[index] = memory.read<char>(arguments[1] + index);
            if (into[index] == '\0') {
                break;
            }
        }
    }
}

Sighter::~Sighter() {
    PageMemory::destroy(unwinder_);
    PageMemory::destroy(python_stack_);
}

bool Sighter::look_at(OpenFile& file, uint64_t now) {
    constexpr uint64_t shortest_block = 400'000'000;  // In nanoseconds.
    layout::LiveHeader& header = *file.header;
    const layout::Position position = header.position;
    const uint64_t last_seen =
        std::max({position.since, position.progressed_at, position.polled_at});
    const Thread* owner = file.location != nullptr ? file.location->owner() : nullptr;
    const bool may_be_blocked = owner != nullptr &&
                                !file.location->path().entered().is(Frame::InRuntime) &&
                                now > last_seen + this_process.clock().ticks_in(shortest_block);
    const std::optional<SystemCall> call =
        may_be_blocked ? SystemCall::of(owner->id()) : std::nullopt;
    const uintptr_t place = call ? call->sp ^ call->pc ^ call->arguments[0] ^ last_seen : 0;
    if (place == file.sighted_place) {
        return false;
    }
    header.heartbeat.is_sighted = 0;
    file.sighted_place = 0;
    layout::Sighting sighting{position, {}, 0, {}};
    if (!call || !take_stack(*file.location, *call, sighting)) {
        return false;
    }
    call->name_file(sighting.file);
    // The thread may have gone on while its stack was read.
    const std::optional<SystemCall> later = SystemCall::of(call->thread);
    Text path;
    this_process.append_path(path, file.thread, layout::sighting_suffix);
    if (!later || later->sp != call->sp || later->pc != call->pc ||
        write_file_at(path.c_str(), 0, &sighting, sizeof(sighting)) != 0) {
        return false;
    }
    file.sighted_place = place;
    header.heartbeat.is_sighted = 1;
    return true;
}

bool Sighter::take_stack(const Location& location, const SystemCall& call,
                         layout::Sighting& sighting) {
    const Thread* owner = location.owner();
    unwinder_ = unwinder_ != nullptr ? unwinder_ : PageMemory::make<Unwinder>();
    if (owner == nullptr || unwinder_ == nullptr) {
        return false;
    }
    const Frame entered = location.path().entered();
    Stack stack = unwinder_->unwind_blocked(owner->unwinder(), call.pc, call.sp, entered.boundary);
    if (stack.is_called_by_python && owner->python_stack() != nullptr) {
        python_stack_ = python_stack_ != nullptr ? python_stack_ : PageMemory::make<PythonStack>();
        if (python_stack_ != nullptr) {
            python_stack_->add_callers_of(*owner->python_stack(), stack);
        }
    }
    const auto add = [&](Region region, const StackFrame& frame) {
        sighting.nodes[sighting.node_count++] =
            CallTree::describe({entered.node, region, frame.address}, frame.function);
    };
    const size_t kept = std::min(stack.frames.size(), std::size(sighting.nodes) - 2);
    if (!stack.is_whole || kept < stack.frames.size()) {
        add(Region::UnknownCallers, {});
    }
    for (size_t index = kept; index-- > 0;) {
        add(region_of(stack.frames[index]), stack.frames[index]);
    }
    add(Region::OffCpu, {});
    return true;
}

}  // namespace waitscope::record
