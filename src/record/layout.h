#pragma once

#include <cstddef>
#include <cstdint>

#include "trace/properties.h"

// What the recorder leaves on disk, for those who make an archive of it. docs/recording.md
// describes the format. Unfinished recordings must stay readable: change it only with `version`.
namespace waitscope::record::layout {

inline constexpr uint32_t version = 1;

inline constexpr const char* folder_name = "traces.recording";
inline constexpr const char* folder_variable = "WAITSCOPE_INTERNAL_FOLDER";
inline constexpr const char* mmap_variable = "WAITSCOPE_MMAP";

inline constexpr const char* journal_suffix = ".journal";  // <process>.journal
inline constexpr const char* events_suffix = ".evt";       // <process>.<thread>.evt
inline constexpr const char* live_suffix = ".live";        // <process>.<thread>.live
inline constexpr const char* notes_name = "notes";         // Why processes were not recorded.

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
}  // namespace word

// Local refs of the communicators that no line defines.
inline constexpr uint32_t world_comm = 0;
inline constexpr uint32_t self_comm = 1;

enum class CommOrigin : uint8_t {
    Created,     // With CommCreate and CommDestroy events.
    Duplicated,  // Without them.
    Found,       // First seen in use.
};

inline constexpr size_t chunk_size = size_t{256} * 1024;

// An operation that a blocking call is waiting for.
struct Pending {
    trace::pending::Kind kind;
    uint32_t comm;
    uint32_t peer;
    uint32_t tag;
};

inline constexpr size_t most_pending = 32;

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
};

inline constexpr size_t live_header_size = 4096;
inline constexpr size_t live_file_size = live_header_size + chunk_size;

static_assert(sizeof(LiveHeader) == 552);

}  // namespace waitscope::record::layout
