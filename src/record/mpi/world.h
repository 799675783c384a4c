#pragma once

#include "record/mpi/abi.h"
#include "record/system/spin_lock.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

// The job's ranks, by which the journal names a group's members. MPI_Init gives them as
// MPI_COMM_WORLD, and a session as its process set "mpi://WORLD". Its users must be Busy.
class World {
public:
    void set_initialised(bool is_initialised) { is_initialised_ = is_initialised; }
    void add_session(MPI_Session session);
    void remove_session(MPI_Session session);

    // A new group of them, which the caller frees. False if MPI cannot give one.
    bool make_group(MPI_Group& group);

private:
    SpinLock lock_;
    bool is_initialised_ = false;
    MPI_Session sessions_[32] = {};
    size_t session_count_ = 0;
};

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
