// Who a rank's neighbours are, which the analysis needs for neighbourhood collectives.

#include <algorithm>

#include "record/mpi/state.h"
#include "record/system/scratch.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

void define_grid(MPI_Comm handle, const Comm& comm) {
    constexpr int most_dimensions = 32;
    int dimensions = 0;
    if (state.ask.Cartdim_get(handle, &dimensions) != MPI_SUCCESS || dimensions == 0 ||
        dimensions > most_dimensions) {
        return;
    }
    int sizes[most_dimensions];
    int periods[most_dimensions];
    int coordinates[most_dimensions];
    state.ask.Cart_get(handle, dimensions, sizes, periods, coordinates);
    JournalLines line;
    line.begin(layout::word::grid);
    line.field(static_cast<uint32_t>(comm.ref));
    for (int dimension = 0; dimension < dimensions; ++dimension) {
        line.field(sizes[dimension]);
        line.field(periods[dimension] != 0 ? 1 : 0);
    }
    this_process.define(line.end());
}

void define_neighbours(const Comm& comm, const Scratch<int>& ranks) {
    JournalLines line;
    line.begin(layout::word::neighbours);
    line.field(static_cast<uint32_t>(comm.ref));
    for (int index = 0; index < ranks.size(); ++index) {
        if (comm.can_address(ranks[index])) {
            line.field(ranks[index]);
        }
    }
    this_process.define(line.end());
}

void define_graph(MPI_Comm handle, const Comm& comm) {
    int count = 0;
    state.ask.Graph_neighbors_count(handle, comm.rank, &count);
    const Scratch<int> ranks(count);
    if (ranks.size() > 0) {
        state.ask.Graph_neighbors(handle, comm.rank, ranks.size(), ranks.data());
    }
    define_neighbours(comm, ranks);
}

// A rank may wait for its destinations too, where the data is too large to be sent at once.
void define_distributed_graph(MPI_Comm handle, const Comm& comm) {
    int sources = 0;
    int destinations = 0;
    int is_weighted = 0;
    state.ask.Dist_graph_neighbors_count(handle, &sources, &destinations, &is_weighted);
    const Scratch<int> ranks(sources + destinations);
    const Scratch<int> weights(sources + destinations);
    if (ranks.size() > 0 && weights.size() > 0) {
        state.ask.Dist_graph_neighbors(handle, sources, ranks.data(), weights.data(), destinations,
                                       ranks.data() + sources, weights.data() + sources);
    }
    define_neighbours(comm, ranks);
}

}  // namespace

void define_topology(MPI_Comm handle, const Comm& comm) {
    int topology = MPI_UNDEFINED;
    state.ask.Topo_test(handle, &topology);
    if (topology == MPI_CART) {
        define_grid(handle, comm);
    } else if (topology == MPI_GRAPH) {
        define_graph(handle, comm);
    } else if (topology == MPI_DIST_GRAPH) {
        define_distributed_graph(handle, comm);
    }
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
