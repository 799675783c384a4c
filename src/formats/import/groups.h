#pragma once

#include <optional>
#include <span>

#include "otf2/archive_writer.h"

// The definitions that all imported archives need, whatever they are made from.
namespace waitscope::formats {

// `threads` has the number of each rank's threads. Communicator r is then the threads of rank r, so
// this must come before any other is defined.
void define_contingents(otf2::ArchiveWriter& writer, std::span<const uint32_t> threads);

// The members of MPI's groups are places in `ranks`, which are those of the processes that have
// used MPI.
void define_mpi_locations(otf2::ArchiveWriter& writer, std::span<const uint32_t> ranks);
trace::CommRef define_communicator(otf2::ArchiveWriter& writer, const std::string& name,
                                   std::span<const uint64_t> members);

// The members of OpenMP's groups are counted through all threads of all ranks.
void define_openmp_locations(otf2::ArchiveWriter& writer, std::span<const uint32_t> threads);

// By the name of its MPI function, blocking or not. Any other function that all members call counts
// as a barrier.
trace::CollectiveOp collective_named(std::string_view function);

}  // namespace waitscope::formats
