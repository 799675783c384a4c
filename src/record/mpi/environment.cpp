// MPI_Init starts the recording, and only then are the other wrappers put in place.

#include <cstdlib>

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
          << variable("SLURM_STEP_ID");
    this_process.define(JournalLines().add(layout::word::rank, world.view(), rank, size));
}

void define_regions() {
    JournalLines lines;
    uint64_t ref = 0;
    for (const FunctionInfo& function : functions) {
        lines.add(layout::word::region, ref++, static_cast<uint64_t>(function.role),
                  static_cast<uint64_t>(trace::Paradigm::Mpi), function.name, "MPI");
    }
    this_process.define(lines);
}

void before_init() {
    if (!this_process.start()) {
        return;
    }
    define_regions();
    // The launcher's word serves for a process that never gets out of MPI_Init.
    const uint64_t size = std::strtoul(variable("OMPI_COMM_WORLD_SIZE"), nullptr, 10);
    const uint64_t rank = std::strtoul(variable("OMPI_COMM_WORLD_RANK"), nullptr, 10);
    if (rank < size) {
        define_rank(rank, size);
    }
}

void after_init() {
    Comm& world = state.world;
    world.ref = trace::CommRef{layout::world_comm};
    state.ask.Comm_rank(state.constants.comm_world, &world.rank);
    state.ask.Comm_size(state.constants.comm_world, &world.size);
    world.peers = world.size;
    state.comms.put(state.constants.comm_self, {trace::CommRef{layout::self_comm}, 0, 1, 1});
    define_rank(world.rank, world.size);
    this_process.tie_clock();

    int thread_level = MPI_THREAD_SINGLE;
    state.ask.Query_thread(&thread_level);
    if (thread_level == MPI_THREAD_MULTIPLE) {
        state.comms.share_between_threads();
        state.requests.share_between_threads();
        state.probed_messages.share_between_threads();
    }
    install_timed<Function::Finalize, Function::Abort>();
    install_point_to_point();
    install_completion();
    install_collectives();
    install_communicators();
}

template <Function F, class... Arguments>
int init(Arguments... arguments) {
    before_init();
    Call<F> call;
    const int result = call.run(arguments...);
    if (result == MPI_SUCCESS && this_process.is_recording()) {
        after_init();
    }
    return result;
}

}  // namespace

bool attach(const char* library_file) {
    if (!state.constants.load(library_file) || !state.ask.load()) {
        return false;
    }
    install<Function::Init>(init<Function::Init>);
    install<Function::Init_thread>(init<Function::Init_thread>);
    return true;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
