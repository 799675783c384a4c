#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {

constinit State state;

void State::share_between_threads() {
    comms.share_between_threads();
    requests.share_between_threads();
    probed_messages.share_between_threads();
    windows.share_between_threads();
    files.share_between_threads();
    channels.share_between_threads();
    private_contexts.share_between_threads();
}

void write_end_of_collective_or_file(uint64_t time, const Request& request) {
    const auto root_or_file = static_cast<uint32_t>(request.peer);
    if (request.kind == Request::Kind::File) {
        here().write(time, trace::IoOperationComplete{trace::IoHandleRef{root_or_file},
                                                      request.bytes, request.id});
    } else {
        write_numbered(time,
                       trace::NonBlockingCollectiveComplete{
                           static_cast<trace::CollectiveOp>(request.tag), request.comm,
                           root_or_file, request.bytes, request.bytes_received, request.id},
                       request.sequence);
    }
}

bool Queries::load() {
    bool complete = true;
#define WAITSCOPE_LOAD(name)                                                \
    name = reinterpret_cast<decltype(name)>(library_symbol("PMPI_" #name)); \
    complete = complete && name != nullptr;
    WAITSCOPE_MPI_QUERIES(WAITSCOPE_LOAD)
#undef WAITSCOPE_LOAD
    Group_from_session_pset = reinterpret_cast<decltype(Group_from_session_pset)>(
        library_symbol("PMPI_Group_from_session_pset"));
    return complete;
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
