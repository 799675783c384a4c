#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

constinit State state;

bool Queries::load() {
    bool complete = true;
#define WAITSCOPE_LOAD(name)                                                \
    name = reinterpret_cast<decltype(name)>(library_symbol("PMPI_" #name)); \
    complete = complete && name != nullptr;
    WAITSCOPE_MPI_QUERIES(WAITSCOPE_LOAD)
#undef WAITSCOPE_LOAD
    return complete;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
