#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/file.h"
#include "otf2/system_tree.h"
#include "record/layout.h"
#include "trace/definitions.h"

namespace waitscope::archive {

struct ClockReading {
    uint64_t ticks;
    uint64_t monotonic_nanoseconds;
    uint64_t unix_nanoseconds;
};

struct WorldRank {
    std::string world;  // Whatever the launcher offered; two worlds may share it.
    uint32_t rank;
    uint32_t size;
};

struct JournalComm {
    uint32_t ref;
    record::layout::CommOrigin origin;
    uint32_t parent;
    uint32_t tag;
    // World ranks as runs of "first:stride:count", or "=" for the parent's.
    std::string members;
    std::string remote_members;
};

struct JournalModule {
    std::string path;
    uint64_t size;
    uint64_t date;
};

struct PythonFunction {
    std::string name;
    std::string file;
    uint32_t line;
};

struct JournalFile {
    uint32_t comm;
    std::string name;
};

struct JournalMarker {
    uint32_t thread;
    uint64_t time;
    std::string category;
    std::string text;
};

// A call path of a thread, or else all calls of a wrapped function.
struct Throttled {
    uint32_t region;
    uint32_t thread;
    uint32_t node;
};

// One moment on this process's clock and on rank 0's.
struct ClockSync {
    uint64_t own;
    uint64_t reference;
};

struct JournalDevice {
    uint64_t clock;
    otf2::DeviceName name;
};

struct JournalStream {
    uint64_t device;
    uint64_t context;
    std::string context_name;
    std::string name;
};

// When a process that had not exited was last known to exist.
struct LastSign {
    trace::stopped::Life life;
    uint64_t ticks;
};

using RegionTable = std::map<uint32_t, trace::Region>;

enum class Style : uint8_t { Regions, Contexts, Summary };

// What one recorded process wrote down. Refs are its own.
struct Journal {
    Path path;
    Path thread_folder;  // Where its threads' files are. A snapshot has copies of them.
    std::optional<LastSign> last_sign;
    std::string host;
    uint64_t process_id = 0;
    std::vector<uint64_t> ancestors;  // Their ids, the parent's first.
    uint64_t children = 0;
    bool has_exited = false;
    bool is_python = false;
    bool is_forked = false;            // And has not called exec since.
    bool is_worker = false;            // It has done more since the fork than to prepare an exec.
    std::optional<WorldRank> trainer;  // Its place in torch.distributed, as it sees that itself.
    Path works_for;  // Of a worker: the journal of the rank or the script that started it all.
    std::string clock_name;  // Equal for processes that read the same clock.
    std::vector<std::string> command;
    std::vector<ClockReading> readings;
    uint32_t threads = 0;
    // All ranks of a job define the same hundreds of regions, so they share the table.
    std::shared_ptr<const RegionTable> regions = std::make_shared<RegionTable>();
    std::optional<WorldRank> rank;
    std::vector<JournalComm> comms;  // In order of creation.
    std::vector<std::string> losses;
    std::vector<std::string> notes;
    bool is_parallel = false;
    Style style = Style::Regions;
    uint64_t sample_rate = 0;
    std::string launcher;
    uint32_t host_cores = 0;
    std::map<uint32_t, std::string> cores;  // Those that each thread may use.
    std::map<uint32_t, JournalModule> modules;
    std::map<uint64_t, std::string> names;
    std::map<uint64_t, PythonFunction> python_functions;
    std::map<uint32_t, std::vector<uint32_t>> teams;
    std::map<uint32_t, std::vector<trace::GridDimension>> grids;
    std::map<uint32_t, std::set<uint32_t>> neighbours;  // By communicator.
    std::map<uint32_t, std::string> groups;
    std::map<uint32_t, uint32_t> windows;  // With their communicators.
    std::map<uint32_t, JournalFile> files;
    std::map<uint32_t, std::vector<trace::Counter>> counters;
    std::vector<JournalMarker> markers;
    std::vector<Throttled> throttled;
    std::vector<ClockSync> syncs;
    std::map<uint64_t, JournalDevice> devices;
    std::map<uint64_t, JournalStream> streams;

    Path thread_file(uint32_t thread, const char* suffix) const;
};

// The journals in a recording's folder, in the order in which their processes started. Processes
// that were killed before they had written anything are left out.
std::vector<Journal> read_journals(const Path& folder);

}  // namespace waitscope::archive
