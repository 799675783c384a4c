#pragma once

#include <cstdint>

#include "trace/refs.h"

// The properties that waitscope's own archives carry in their anchor file.
namespace waitscope::trace::property {

// The version of the conventions below, and of any attributes that the recorder adds.
inline constexpr const char* format = "WAITSCOPE::FORMAT";
inline constexpr const char* format_version = "1";

// What the recorder could not record: a line for each loss, in words.
inline constexpr const char* losses = "WAITSCOPE::LOSSES";

// What was wrong with the files that were imported, a line for each kind: its name in JSON, its
// count and an example, separated by spaces.
inline constexpr const char* import_problems = "WAITSCOPE::IMPORT_PROBLEMS";

// Present if the clock offsets rest on the hosts' wall clocks alone, not on measurement.
inline constexpr const char* wall_clock_offsets = "WAITSCOPE::WALL_CLOCK_OFFSETS";

// What the user should know about the recording, a line for each.
inline constexpr const char* notes = "WAITSCOPE::NOTES";
// Present if the events are made up, to hold only each call path's time and visits.
inline constexpr const char* summary = "WAITSCOPE::SUMMARY";
// The functions and locks whose frequent calls were left out, a line for each.
inline constexpr const char* throttled = "WAITSCOPE::THROTTLED";

// Present in a copy of a recording, which ends while operations are under way. It is `whole`, or
// `recent` if earlier events are left out.
inline constexpr const char* snapshot = "WAITSCOPE::SNAPSHOT";
inline constexpr const char* whole_snapshot = "whole";

// How many child processes are not recorded, and then in words whose they are.
inline constexpr const char* unrecorded_children = "WAITSCOPE::UNRECORDED_CHILDREN";
// How the recorded command has failed, in words.
inline constexpr const char* failure = "WAITSCOPE::FAILURE";

// The files that have functions without symbols, a line for each: the build id in hex or "-", a
// space, and the path.
inline constexpr const char* stripped_files = "WAITSCOPE::STRIPPED_FILES";

// Not of the anchor but of a thread: its launcher, the number of its host's cores, and the list of
// those that it may use, separated by spaces.
inline constexpr const char* placement = "waitscope::placement";
// The same: the file on which it was blocked when its events ended, in a call that is not recorded.
inline constexpr const char* blocked_on = "waitscope::blocked_on";
// Not of the anchor but of a process's first location: the process has ended by calling exit, so
// its threads that were still in calls have not hung.
inline constexpr const char* exited = "waitscope::exited";
// The same: the rank whose worker the process is. Other workers may have started it for that one.
inline constexpr const char* parent = "waitscope::parent";
// The same, for each communicator with a graph topology: its ref, and then the ranks of the
// process's neighbours in it, separated by spaces.
inline constexpr const char* neighbours = "waitscope::neighbours";

// Not of the anchor but of a calling context: a function that is inlined there, the outermost
// first.
inline constexpr const char* inlined = "waitscope::inlined";

}  // namespace waitscope::trace::property

namespace waitscope::trace::launcher_name {

inline constexpr const char* open_mpi = "openmpi";
inline constexpr const char* hydra = "hydra";
inline constexpr const char* slurm = "srun";
inline constexpr const char* unknown = "-";

}  // namespace waitscope::trace::launcher_name

// The frames that samples have for time in which their thread did not run.
namespace waitscope::trace::pseudo_frame {

inline constexpr const char* blocked = "(off CPU)";
inline constexpr const char* runnable = "(waiting for a CPU)";

}  // namespace waitscope::trace::pseudo_frame

// Regions that stand for no function of that name.
namespace waitscope::trace::region_name {

inline constexpr const char* take_gil = "(taking the GIL)";
// A thread of torch.distributed hands a collective to gloo's threads, and later waits for it.
inline constexpr const char* gloo_start = "gloo start";
inline constexpr const char* gloo_wait = "gloo wait";
// The names that PyTorch marks its steps with begin like these.
inline constexpr const char* optimizer_step = "Optimizer.step";
inline constexpr const char* profiler_step = "ProfilerStep";

}  // namespace waitscope::trace::region_name

// If a run ended inside a blocking call, the call's last events say what it was waiting for: a
// ParameterUnsignedInt for each operation, with its Kind as the value and these attributes.
namespace waitscope::trace::pending {

inline constexpr const char* parameter = "waitscope::pending";
inline constexpr const char* comm = "waitscope::comm";
inline constexpr const char* peer = "waitscope::peer";  // A rank in `comm`, or `any`.
inline constexpr const char* tag = "waitscope::tag";    // Or `any`.

enum class Kind : uint32_t {
    Receive = 1,
    Send = 2,
    Collective = 3,
    Lock = 4,  // `peer` is the number of the thread that holds it.
    Join = 5,  // `tag` is the sequence number of the thread's creation.
    Gloo = 6,  // `tag` stands for the process group, and is 0 for that of all ranks.
};
inline constexpr uint32_t any = UINT32_MAX;

}  // namespace waitscope::trace::pending

// The very last event of a thread that had not ended, when its run was killed or looked at. It is a
// ParameterUnsignedInt with the Life of its process as the value. Times are nanoseconds.
namespace waitscope::trace::stopped {

inline constexpr const char* parameter = "waitscope::stopped";
inline constexpr const char* in_place = "waitscope::in_place";  // Since it came to where it is.
inline constexpr const char* without_progress = "waitscope::without_progress";
inline constexpr const char* habit = "waitscope::habit";

enum class Habit : uint32_t {
    None = 0,
    Polls = 1,     // It had only just come back from a sleep, or from a call in vain.
    InKernel = 2,  // It is blocked in a call that is not recorded.
};

enum class Life : uint32_t {
    Alive = 1,
    Dead = 2,    // It did not exit, and the run went on without it.
    Silent = 3,  // It is dead, stopped or cut off.
};

}  // namespace waitscope::trace::stopped

namespace waitscope::trace::attribute {

// On a Leave: how many calls its interval stands for.
inline constexpr const char* calls = "waitscope::calls";
// On a message or a collective: how many came before it on its channel, recorded or not.
inline constexpr const char* sequence = "waitscope::sequence";
// On an Enter: the id, within its process, of a call to a device's runtime. The kernels and copies
// that the call starts have it too. AMD's tools used to name it `corr_id`.
inline constexpr const char* stack_id = "stack_id";
inline constexpr const char* old_stack_id = "corr_id";
// On the Enter of a copy.
inline constexpr const char* bytes = "bytes";
// On the Enter of a collective kernel: a number that stands for the ranks that run it together.
inline constexpr const char* group = "waitscope::group";
// On the start of a persistent collective: it is a neighbourhood collective.
inline constexpr const char* with_neighbours = "waitscope::with_neighbours";

}  // namespace waitscope::trace::attribute

// Unsigned parameters.
namespace waitscope::trace::parameter {

// In a call: it has completed a request that no recorded call has made.
inline constexpr const char* unknown_request = "waitscope::unknown_request";
// In a call: for how many ticks of it the thread was ready to run, and had no core.
inline constexpr const char* cpu_wait = "waitscope::cpu_wait";
// The value of these two is a `stack_id`.
// In a call: it returned only when that launch's work had ended. In work: it started only then.
inline constexpr const char* awaits = "waitscope::awaits";
// In work: that call returned only when it had ended. For what is learnt after the call is written.
inline constexpr const char* awaited_by = "waitscope::awaited_by";
// The value of these two stands for something on the host that threads block on, like a pipe.
// This thread has done to it what may end such a wait.
inline constexpr const char* wakes = "waitscope::wakes";
// At the end of a call: it may have been blocked on that.
inline constexpr const char* woken_by = "waitscope::woken_by";
// The value of these two stands for one collective operation outside MPI, on all its ranks.
inline constexpr const char* starts_collective = "waitscope::starts_collective";
// At the end of a call: it was blocked until that was complete.
inline constexpr const char* completes_collective = "waitscope::completes_collective";

}  // namespace waitscope::trace::parameter

namespace waitscope::trace {

// Between a stream's name and a number, in the locations for work that overlaps other work of it.
inline constexpr const char* lane_infix = ", lane ";

}  // namespace waitscope::trace

// The refs that we write these with, which are the same in a recording and in its archive.
namespace waitscope::trace::attribute_ref {

inline constexpr AttributeRef comm{0};
inline constexpr AttributeRef peer{1};
inline constexpr AttributeRef tag{2};
inline constexpr AttributeRef calls{3};
inline constexpr AttributeRef sequence{4};
inline constexpr AttributeRef stack_id{5};
inline constexpr AttributeRef bytes{6};
inline constexpr AttributeRef group{7};
inline constexpr AttributeRef with_neighbours{8};
inline constexpr AttributeRef in_place{9};
inline constexpr AttributeRef without_progress{10};
inline constexpr AttributeRef habit{11};

}  // namespace waitscope::trace::attribute_ref

namespace waitscope::trace::parameter_ref {

inline constexpr ParameterRef pending{0};
inline constexpr ParameterRef awaits{1};
inline constexpr ParameterRef awaited_by{2};
inline constexpr ParameterRef unknown_request{3};
inline constexpr ParameterRef cpu_wait{4};
inline constexpr ParameterRef wakes{5};
inline constexpr ParameterRef woken_by{6};
inline constexpr ParameterRef starts_collective{7};
inline constexpr ParameterRef completes_collective{8};
inline constexpr ParameterRef stopped{9};

}  // namespace waitscope::trace::parameter_ref
