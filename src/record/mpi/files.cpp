// MPI-IO.

#include "record/mpi/state.h"

namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI {
namespace {

using F = Function;
using trace::IoMode;

uint32_t next_on_file(const OpenFile& file) {
    return next_on(channel_of(Channel::Kind::File, file.comm.ref));
}

uint8_t access_mode(int mode) {
    constexpr uint8_t read_only = 0;
    constexpr uint8_t write_only = 1;
    constexpr uint8_t read_write = 2;
    const uint8_t writing = (mode & MPI_MODE_WRONLY) != 0 ? write_only : read_write;
    return (mode & MPI_MODE_RDONLY) != 0 ? read_only : writing;
}

int open_file(MPI_Comm comm_handle, const char* name, int mode, MPI_Info info, MPI_File* handle) {
    Call<F::File_open> call;
    const uint64_t start = call.time();
    const Comm comm = comm_of(comm_handle);
    if (comm.is_recorded()) {
        note_pending(PendingKind::Collective, comm.ref);
    }
    const int result = call.run(comm_handle, name, mode, info, handle);
    if (result == MPI_SUCCESS && comm.is_recorded()) {
        const OpenFile file{trace::IoHandleRef{this_process.new_file_ref()}, comm};
        this_process.define(JournalLines().add(layout::word::file, static_cast<uint32_t>(file.ref),
                                               static_cast<uint32_t>(comm.ref), name));
        state.files.put(*handle, file);
        write_numbered(start, trace::IoCreateHandle{file.ref, access_mode(mode), 0, 0},
                       next_on_file(file));
    }
    return result;
}

int close_file(MPI_File* handle) {
    Call<F::File_close> call;
    if (const std::optional<OpenFile> file =
            handle == nullptr ? std::nullopt : state.files.take(*handle)) {
        write_numbered(call.time(), trace::IoDestroyHandle{file->ref}, next_on_file(*file));
        note_pending(PendingKind::Collective, file->comm.ref);
    }
    return call.run(handle);
}

// The calls with an offset have it before the buffer, the count and the type.
template <class First, class... Arguments>
uint64_t requested_bytes(First first, Arguments... arguments) {
    if constexpr (std::is_integral_v<First>) {
        return requested_bytes(arguments...);
    } else {
        static_cast<void>(first);
        return bytes_of(argument_at<0>(arguments...), argument_at<1>(arguments...));
    }
}

template <F Move, class... Arguments>
int run_with_status(Call<Move>& call, uint64_t& moved, MPI_File handle, Arguments... arguments) {
    const Status status(last_of(arguments...));
    const int result = without_last([&](auto... all) { return call.run(all..., status.get()); },
                                    handle, arguments...);
    moved = result == MPI_SUCCESS ? std::min(moved, bytes_in(*status.get())) : 0;
    return result;
}

template <F Move, IoMode Mode, uint32_t Flags, class... Arguments>
int move_file_data(MPI_File handle, Arguments... arguments) {
    using Last = decltype(last_of(arguments...));
    constexpr bool is_immediate = std::is_same_v<Last, MPI_Request*>;
    Call<Move> call;
    const std::optional<OpenFile> file = state.files.find(handle);
    if (!file) {
        const int result = call.run(handle, arguments...);
        if constexpr (is_immediate) {
            if (result == MPI_SUCCESS) {
                remember(call.time(), *last_of(arguments...));
            }
        }
        return result;
    }
    Request request{here().new_request_id(),
                    requested_bytes(arguments...),
                    file->comm.ref,
                    static_cast<int>(file->ref),
                    0,
                    Request::Kind::File};
    constexpr uint32_t flags = Flags | (is_immediate ? trace::io_non_blocking : 0);
    write_numbered(call.time(),
                   trace::IoOperationBegin{file->ref, static_cast<uint8_t>(Mode), flags,
                                           request.bytes, request.id},
                   flags == trace::io_collective ? next_on_file(*file) : no_sequence);
    if constexpr (flags == trace::io_collective) {
        note_pending(PendingKind::Collective, file->comm.ref);
    }
    int result = MPI_SUCCESS;
    if constexpr (std::is_same_v<Last, MPI_Status*>) {
        result = run_with_status(call, request.bytes, handle, arguments...);
    } else {
        result = call.run(handle, arguments...);
    }
    if constexpr (is_immediate) {
        if (result == MPI_SUCCESS) {
            call.write(trace::IoOperationIssued{file->ref, request.id});
            remember(call.time(), *last_of(arguments...), request);
            return result;
        }
    }
    request.bytes = result == MPI_SUCCESS ? request.bytes : 0;
    write_end_of(call.time(), request);
    return result;
}

template <IoMode Mode, uint32_t Flags, F... Moves>
void install_file_moves() {
    with_large_counts<Moves...>([]<F G>() { install<G>(move_file_data<G, Mode, Flags>); });
}

}  // namespace

void install_files() {
    install<F::File_open>(open_file);
    install<F::File_close>(close_file);
    install_file_moves<IoMode::Read, 0, F::File_read, F::File_read_at, F::File_read_shared,
                       F::File_iread, F::File_iread_at, F::File_iread_shared>();
    install_file_moves<IoMode::Read, trace::io_collective, F::File_read_all, F::File_read_at_all,
                       F::File_read_ordered, F::File_iread_all, F::File_iread_at_all,
                       F::File_read_all_begin, F::File_read_at_all_begin,
                       F::File_read_ordered_begin>();
    install_timed<F::File_read_all_end, F::File_read_at_all_end, F::File_read_ordered_end>();
    install_file_moves<IoMode::Write, 0, F::File_write, F::File_write_at, F::File_write_shared,
                       F::File_iwrite, F::File_iwrite_at, F::File_iwrite_shared>();
    install_file_moves<IoMode::Write, trace::io_collective, F::File_write_all, F::File_write_at_all,
                       F::File_write_ordered, F::File_iwrite_all, F::File_iwrite_at_all,
                       F::File_write_all_begin, F::File_write_at_all_begin,
                       F::File_write_ordered_begin>();
    install_timed<F::File_write_all_end, F::File_write_at_all_end, F::File_write_ordered_end>();
    install_timed<F::File_delete, F::File_set_view, F::File_set_size, F::File_preallocate,
                  F::File_sync, F::File_seek_shared>();
}

}  // namespace waitscope::record::mpi::WAITSCOPE_MPI_ABI
