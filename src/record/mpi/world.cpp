#include "record/mpi/world.h"

#include <algorithm>
#include <mutex>

#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

void World::add_session(MPI_Session session) {
    const std::lock_guard guard(lock_);
    if (session_count_ < std::size(sessions_)) {
        sessions_[session_count_++] = session;
    }
}

void World::remove_session(MPI_Session session) {
    const std::lock_guard guard(lock_);
    session_count_ = std::remove(sessions_, sessions_ + session_count_, session) - sessions_;
}

bool World::make_group(MPI_Group& group) {
    if (is_initialised_) {
        return state.ask.Comm_group(state.constants.comm_world, &group) == MPI_SUCCESS;
    }
    const std::lock_guard guard(lock_);
    return session_count_ > 0 && state.ask.Group_from_session_pset != nullptr &&
           state.ask.Group_from_session_pset(sessions_[0], "mpi://WORLD", &group) == MPI_SUCCESS;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
