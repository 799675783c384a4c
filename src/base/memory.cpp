#include "base/memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <sstream>

#include "base/text.h"

namespace waitscope {
namespace {

// The number on the line that starts with `key`, or the file's first if there is no key.
std::optional<uint64_t> number_in(const Path& file, std::string_view key = "") {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        uint64_t number = 0;
        if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> number) {
            return number;
        }
    }
    return std::nullopt;
}

struct CgroupFiles {
    const char* mount;
    const char* limit;
    const char* usage;
    const char* active_cache;
    const char* inactive_cache;
};

constexpr CgroupFiles version_1{"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_active_file ",
                                "total_inactive_file "};
constexpr CgroupFiles version_2{"sys/fs/cgroup", "memory.max", "memory.current", "active_file ",
                                "inactive_file "};

// Cached files count as used, but make room when it is needed.
uint64_t room_in(const Path& folder, const CgroupFiles& files) {
    const std::optional<uint64_t> limit = number_in(folder / files.limit);
    if (!limit) {
        return UINT64_MAX;
    }
    const uint64_t usage = number_in(folder / files.usage).value_or(0);
    const uint64_t cached = number_in(folder / "memory.stat", files.active_cache).value_or(0) +
                            number_in(folder / "memory.stat", files.inactive_cache).value_or(0);
    return *limit - std::min(*limit, usage - std::min(usage, cached));
}

// Slurm limits a job several levels above its tasks, and a container sees only the top folder.
uint64_t room_along(const Path& root, const Path& group, const CgroupFiles& files) {
    Path folder = root / files.mount;
    uint64_t room = room_in(folder, files);
    for (const Path& level : group.relative_path()) {
        folder /= level;
        room = std::min(room, room_in(folder, files));
    }
    return room;
}

}  // namespace

uint64_t available_memory(const Path& root) {
    const std::optional<uint64_t> kibibytes = number_in(root / "proc/meminfo", "MemAvailable:");
    uint64_t room = kibibytes ? *kibibytes * 1024 : ::sysconf(_SC_PHYS_PAGES) * ::getpagesize();
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const size_t end = line.find(':', line.find(':') + 1);
        const std::string head = line.substr(0, end);
        if (head == "0:" || contains(head, "memory")) {
            const CgroupFiles& files = head == "0:" ? version_2 : version_1;
            room = std::min(room, room_along(root, line.substr(end + 1), files));
        }
    }
    return room;
}

ResidentMemory resident_memory() {
    uint64_t whole = 0;
    uint64_t resident = 0;
    uint64_t of_files = 0;
    std::ifstream("/proc/self/statm") >> whole >> resident >> of_files;
    const uint64_t page = ::getpagesize();
    return {(resident - std::min(resident, of_files)) * page, of_files * page};
}

}  // namespace waitscope
