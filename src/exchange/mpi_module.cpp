// Compiled once for each MPI's binary interface. Whoever loads it has loaded that MPI first.

#include <mpi.h>
#include <sched.h>

#include <chrono>
#include <cstdlib>
#include <thread>

#include "exchange/transport.h"

namespace waitscope::exchange {
namespace {

// MPI's own waits spin, which starves the ranks that still work wherever cores are shared.
void complete(MPI_Request& request) {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    int is_done = 0;
    while (MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0) {
        if (std::chrono::steady_clock::now() - start < 20ms) {
            ::sched_yield();
        } else {
            std::this_thread::sleep_for(100us);
        }
    }
}

class MpiTransport final : public Transport {
public:
    MpiTransport() {
        int level = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
        MPI_Comm_rank(MPI_COMM_WORLD, &self_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
    }
    MpiTransport(const MpiTransport&) = delete;
    MpiTransport& operator=(const MpiTransport&) = delete;
    ~MpiTransport() override { MPI_Finalize(); }

    uint32_t self() const override { return self_; }
    uint32_t size() const override { return size_; }

    void swap_evenly(const void* outgoing, void* incoming, int bytes_for_each) override {
        MPI_Ialltoall(outgoing, bytes_for_each, MPI_BYTE, incoming, bytes_for_each, MPI_BYTE,
                      MPI_COMM_WORLD, &request_);
        complete(request_);
    }

    void swap(const Parts& outgoing, Parts& incoming) override {
        MPI_Ialltoallv(outgoing.bytes.data(), outgoing.sizes.data(), outgoing.offsets.data(),
                       MPI_BYTE, incoming.bytes.data(), incoming.sizes.data(),
                       incoming.offsets.data(), MPI_BYTE, MPI_COMM_WORLD, &request_);
        complete(request_);
    }

    void abort() override {
        MPI_Abort(MPI_COMM_WORLD, 1);
        std::_Exit(1);
    }

private:
    int self_ = 0;
    int size_ = 1;
    MPI_Request request_ = MPI_REQUEST_NULL;
};

}  // namespace
}  // namespace waitscope::exchange

extern "C" [[gnu::visibility("default")]] waitscope::exchange::Transport*
waitscope_open_transport() {
    return new waitscope::exchange::MpiTransport;
}
