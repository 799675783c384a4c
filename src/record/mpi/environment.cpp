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

void before_init() {
    const Busy busy;
    this_process.note_parallelism();
    define_regions();
    // The launcher's word serves for a process that never gets out of MPI_Init.
    for (const auto& [rank_name, size_name] :
         {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
          std::pair("PMI_RANK", "PMI_SIZE")}) {
        const uint64_t rank = std::strtoul(variable(rank_name), nullptr, 10);
        const uint64_t size = std::strtoul(variable(size_name), nullptr, 10);
        if (rank < size) {
            define_rank(rank, size);
            return;
        }
    }
}

int finalize() {
    Call<Function::Finalize> call;
    if (this_process.settings().syncs_clocks != 0) {
        measure_clock_offsets();
    }
    return call.run();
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
        state.share_between_threads();
    }
    state.numbers_channels = this_process.settings().has_window();
    install<Function::Finalize>(finalize);
    install_timed<Function::Abort>();
    install_point_to_point();
    install_completion();
    install_collectives();
    install_communicators();
    install_one_sided();
    install_files();
    if (this_process.settings().syncs_clocks != 0) {
        measure_clock_offsets();
    }
}

template <Function F, class... Arguments>
int init(Arguments... arguments) {
    const auto real = reinterpret_cast<Signature<F>*>(intended_function);
    before_init();
    return RuntimeCall(here(), region_of(F), caller()).run([&] {
        const int result = real(arguments...);
        if (result == MPI_SUCCESS) {
            after_init();
        }
        return result;
    });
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
