#pragma once

#include <cstddef>
#include <cstdint>

#include "trace/properties.h"
#include "trace/refs.h"

// What the recorder leaves on disk, for those who make an archive of it. docs/formats.md
// describes the format. Unfinished recordings must stay readable: change it only with `version`.
namespace waitscope::record::layout {

inline constexpr uint32_t version = 2;

inline constexpr const char* folder_name = "traces.recording";

inline constexpr const char* journal_suffix = ".journal";    // <process>.journal
inline constexpr const char* events_suffix = ".evt";         // <process>.<thread>.evt
inline constexpr const char* live_suffix = ".live";          // <process>.<thread>.live
inline constexpr const char* nodes_suffix = ".nodes";        // <process>.<thread>.nodes
inline constexpr const char* sums_suffix = ".sums";          // <process>.<thread>.sums
inline constexpr const char* sighting_suffix = ".sighting";  // <process>.<thread>.sighting
inline constexpr const char* notes_name = "notes";           // Why processes were not recorded.

// The first words of journal lines.
namespace word {
inline constexpr const char* journal = "waitscope-journal";
inline constexpr const char* process = "process";
inline constexpr const char* command = "command";
inline constexpr const char* clock = "clock";
inline constexpr const char* thread = "thread";
inline constexpr const char* region = "region";
inline constexpr const char* rank = "rank";
inline constexpr const char* comm = "comm";
inline constexpr const char* loss = "loss";
inline constexpr const char* style = "style";
inline constexpr const char* parallel = "parallel";
inline constexpr const char* module = "module";
inline constexpr const char* name = "name";
inline constexpr const char* team = "team";
inline constexpr const char* grid = "grid";
inline constexpr const char* group = "group";
inline constexpr const char* window = "window";
inline constexpr const char* file = "file";
inline constexpr const char* counter = "counter";
inline constexpr const char* marker = "marker";
inline constexpr const char* throttled = "throttled";
inline constexpr const char* sync = "sync";
inline constexpr const char* note = "note";
inline constexpr const char* device = "device";
inline constexpr const char* stream = "stream";
inline constexpr const char* ancestors = "ancestors";
inline constexpr const char* children = "children";
inline constexpr const char* exit = "exit";
inline constexpr const char* neighbours = "neighbours";
inline constexpr const char* placement = "placement";
inline constexpr const char* cores = "cores";
inline constexpr const char* python = "python";
inline constexpr const char* python_function = "python-function";
inline constexpr const char* forked = "forked";
inline constexpr const char* worker = "worker";
inline constexpr const char* exec = "exec";
inline constexpr const char* trainer = "trainer";
}  // namespace word

// Local refs of the communicators that no line defines.
inline constexpr uint32_t world_comm = 0;
inline constexpr uint32_t self_comm = 1;
inline constexpr uint32_t threads_comm = 2;  // All threads of the process.
inline constexpr uint32_t no_comm = UINT32_MAX;

// Events name a call by a node of their thread's call tree. The archive maps that to a calling
// context, or to a region.
struct Node {
    uint32_t parent;
    uint32_t region;
    uint32_t module;         // 0 if the node has no code, or it is in no file.
    uint32_t into_function;  // How far the address is from the start of its function.
    uint64_t address;        // In the module's file; or the key of a `name` line.
};

inline constexpr uint32_t no_node = UINT32_MAX;
inline constexpr uint32_t most_nodes = 1U << 21;  // A mapping table must fit into one chunk.

// Regions that no line defines.
inline constexpr uint32_t unwound_function = 0;
inline constexpr uint32_t instrumented_function = 1;
inline constexpr uint32_t named_region = 2;
// Its node has the key of a `python-function` line for an address, and a line for `into_function`.
inline constexpr uint32_t python_function = 1U << 20;

// A row of a sums file, which is all that a summary keeps. Row 0 is the time outside all nodes.
struct Sum {
    uint64_t ticks;
    uint64_t visits;
};

inline constexpr uint32_t most_sums = 1U << 15;

enum class CounterKind : uint8_t { Increment, Level };

enum class CommOrigin : uint8_t {
    Created,     // With CommCreate and CommDestroy events.
    Duplicated,  // Without them.
    Found,       // First seen in use.
    Private,     // Not the program's, but for one of its persistent requests.
};

inline constexpr size_t chunk_size = size_t{256} * 1024;

// An operation that a blocking call is waiting for; see `trace::pending`.
struct Pending {
    trace::pending::Kind kind;
    uint32_t comm;
    uint32_t peer;
    uint32_t tag;
};

inline constexpr size_t most_pending = 32;
inline constexpr size_t live_nodes = 128;

// Reasons to stop that have no errno.
inline constexpr int32_t reached_max_size = -1;
inline constexpr int32_t disk_nearly_full = -2;

// Where a thread is, so that `status` need not read its events. Times are ticks.
struct Position {
    uint32_t node = no_node;
    uint32_t sequence = trace::pending::any;  // Of the ThreadCreate that has made the thread.
    uint64_t since = 0;                       // Its last Enter or sample.
    uint64_t progressed_at = 0;               // The end of its last call that achieved something.
    uint64_t polled_at = 0;                   // The end of its last sleep, or call in vain.

    bool operator==(const Position&) const = default;
};

// What the heartbeat's thread last wrote into a header.
struct Heartbeat {
    uint64_t ticks = 0;  // These three are one moment, as in a `clock` line.
    uint64_t monotonic_nanoseconds = 0;
    uint64_t unix_nanoseconds = 0;
    // Other hosts see a later one within this many milliseconds. 0 if none is going to come.
    uint32_t interval = 0;
    // The thread makes no progress. The header is published again when it does.
    uint16_t is_stalled = 0;
    uint16_t is_sighted = 0;  // It has a sighting file.
};

// A thread that is blocked in the kernel, in a call that is not recorded.
struct Sighting {
    Position position;  // It holds only while the thread's is the same.
    char file[256];     // What the call acts on, if that is known.
    uint64_t node_count;
    // The first has its parent in the thread's tree, and each is the parent of the next.
    Node nodes[160];
};

// A live file is this header, padded, and then the chunk that its thread is filling.
struct LiveHeader {
    uint32_t version;
    uint32_t is_mapped;  // If not, the file is up to date only once it is closed.
    // Where the last finished event ends, as an offset in the event file. It tells both how many
    // chunks that file has and how much of this one is valid, and changes in a single store.
    uint64_t committed;
    uint32_t is_closed;
    int32_t stop_error;  // The errno that ended the recording early, or 0.
    // Valid only while `committed` has this value, which it has until the call returns. So the
    // notes cost a run nothing in size, and are there if it hangs.
    uint64_t pending_at = 0;
    uint64_t pending_count = 0;
    Pending pending[most_pending] = {};
    uint64_t node_count = 0;
    // Node n is at n % live_nodes until that many are there, and then in the nodes file.
    Node nodes[live_nodes] = {};
    Position position{};
    Heartbeat heartbeat{};
};

inline constexpr size_t live_header_size = 4096;
inline constexpr size_t live_file_size = live_header_size + chunk_size;

static_assert(sizeof(LiveHeader) == 3696);

}  // namespace waitscope::record::layout
