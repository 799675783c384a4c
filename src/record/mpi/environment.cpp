// MPI_Init or a session starts the recording, and only then are the other wrappers put in place.

#include <cstdlib>
#include <mutex>

#include "record/core/heartbeat.h"
#include "record/launchers.h"
#include "record/mpi/state.h"
#include "record/mpi/wrapper.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

const char* variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

// Tells the ranks of two launches apart, as far as the launcher says.
void define_rank(uint64_t rank, uint64_t size) {
    Text world;
    world << variable("PMIX_NAMESPACE") << "/" << variable("SLURM_JOB_ID") << "."
          << variable("SLURM_STEP_ID") << variable("PALS_APID");
    this_process.define(JournalLines().add(layout::word::rank, world.view(), rank, size));
    this_process.set_rank(static_cast<uint32_t>(rank), static_cast<uint32_t>(size));
}

void define_regions() {
    JournalLines lines;
    auto ref = static_cast<uint64_t>(Region::FirstOfMpi);
    for (const FunctionInfo& function : functions) {
        lines.add(layout::word::region, ref++, static_cast<uint64_t>(function.role),
                  static_cast<uint64_t>(trace::Paradigm::Mpi), function.name(), "MPI");
    }
    this_process.define(lines);
}

// The launcher's word serves for a process that never gets out of MPI_Init.
void define_rank_from_launcher() {
    for (const LauncherVariables& names : launcher_variables) {
        const uint64_t rank = std::strtoul(variable(names.rank), nullptr, 10);
        const uint64_t size = std::strtoul(variable(names.size), nullptr, 10);
        // A program that runs in a Slurm task need not be a rank of that step.
        if (rank < size && names.launcher != Launcher::Slurm) {
            define_rank(rank, size);
            return;
        }
    }
}

// MPI may be started several times, by sessions on any thread.
void before_start() {
    static constinit std::atomic<bool> is_done = false;
    const Busy busy;
    if (!is_done.exchange(true)) {
        this_process.note_parallelism();
        heartbeat::start();
        define_regions();
        define_rank_from_launcher();
    }
}

int finalize() {
    Call<Function::Finalize> call;
    const int result = call.RuntimeCall::run([real = intended_function] {
        if (this_process.settings().syncs_clocks != 0) {
            measure_clock_offsets();
        }
        return reinterpret_cast<Signature<Function::Finalize>*>(real)();
    });
    state.all_ranks.set_initialised(false);
    return result;
}

int finalize_session(MPI_Session* session) {
    Call<Function::Session_finalize> call;
    if (session != nullptr) {
        state.all_ranks.remove_session(*session);
    }
    return call.run(session);
}

void install_wrappers() {
    install<Function::Finalize>(finalize);
    install<Function::Session_finalize>(finalize_session);
    install_timed<Function::Abort>();
    install_point_to_point();
    install_persistent();
    install_completion();
    install_collectives();
    install_communicators();
    install_one_sided();
    install_files();
    end_routing();
}

void after_start() {
    static constinit SpinLock lock;
    const std::lock_guard guard(lock);
    MPI_Group group{};
    if (state.world.is_recorded() || !state.all_ranks.make_group(group)) {
        return;
    }
    Comm& world = state.world;
    world.ref = trace::CommRef{layout::world_comm};
    state.ask.Group_rank(group, &world.rank);
    state.ask.Group_size(group, &world.size);
    state.ask.Group_free(&group);
    world.peers = world.size;
    state.comms.put(state.constants.comm_self, {trace::CommRef{layout::self_comm}, 0, 1, 1});
    define_rank(world.rank, world.size);
    this_process.tie_clock();
    state.numbers_channels = this_process.settings().has_window();
    install_wrappers();
}

void after_init() {
    const Busy busy;
    int thread_level = MPI_THREAD_SINGLE;
    state.ask.Query_thread(&thread_level);
    if (thread_level == MPI_THREAD_MULTIPLE) {
        state.share_between_threads();
    }
    state.all_ranks.set_initialised(true);
    after_start();
}

template <Function F, class... Arguments>
int init(Arguments... arguments) {
    const auto real = reinterpret_cast<Signature<F>*>(intended_function);
    before_start();
    return RuntimeCall(here(), region_of(F), caller()).run([&] {
        const int result = real(arguments...);
        if (result == MPI_SUCCESS) {
            after_init();
        }
        if (result == MPI_SUCCESS && this_process.settings().syncs_clocks != 0) {
            measure_clock_offsets();
        }
        return result;
    });
}

// Each session has a level of threading of its own, so any may be that of several threads.
int init_session(MPI_Info info, MPI_Errhandler handler, MPI_Session* session) {
    before_start();
    Call<Function::Session_init> call;
    const int result = call.run(info, handler, session);
    if (result == MPI_SUCCESS) {
        state.share_between_threads();
        state.all_ranks.add_session(*session);
        after_start();
    }
    return result;
}

}  // namespace

bool attach(std::string_view soname) {
    if (!state.constants.load(soname) || !state.ask.load()) {
        return false;
    }
    install<Function::Init>(init<Function::Init>);
    install<Function::Init_thread>(init<Function::Init_thread>);
    install<Function::Session_init>(init_session);
    return true;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
