#include "cli/ranks.h"

#include <fmt/core.h>
#include <tbb/info.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/error.h"
#include "base/host.h"
#include "exchange/network.h"
#include "launch/mpi_library.h"

namespace waitscope::cli {
namespace {

using launch::Launcher;
using launch::MpiFamily;

// Slurm's variables do not tell which MPI the job is meant for.
MpiFamily family_for(const launch::Job& job, MpiChoice choice) {
    const MpiFamily open_mpi = launch::open_mpi_family();
    const MpiFamily mpich = launch::mpich_family();
    if (choice != MpiChoice::Auto) {
        return choice == MpiChoice::OpenMpi ? open_mpi : mpich;
    }
    if (job.launcher == Launcher::Slurm) {
        return open_mpi.is_built() && open_mpi.load_library() != nullptr ? open_mpi : mpich;
    }
    return job.launcher == Launcher::OpenMpi || job.launcher == Launcher::Pmix ? open_mpi : mpich;
}

// MPICH's launcher has closed its line to a rank in which MPI has run before.
class BrokenLineNotice {
public:
    BrokenLineNotice() : previous_(std::signal(SIGPIPE, tell_and_end)) {}
    BrokenLineNotice(const BrokenLineNotice&) = delete;
    BrokenLineNotice& operator=(const BrokenLineNotice&) = delete;
    ~BrokenLineNotice() { std::signal(SIGPIPE, previous_); }

private:
    static void tell_and_end(int /*signal*/) {
        constexpr std::string_view message =
            "waitscope: cannot start MPI, which starts only once in each of a launcher's ranks; "
            "launch analyze on its own, or use --mpi off\n";
        [[maybe_unused]] const ssize_t written =
            ::write(STDERR_FILENO, message.data(), message.size());
        std::_Exit(1);
    }

    sighandler_t previous_;
};

// If rank 0 fails alike, the launcher will end the others before they repeat its message.
std::unique_ptr<exchange::Transport> start_mpi(const launch::Job& job, const MpiFamily& family) {
    try {
        const BrokenLineNotice notice;
        return family.open_transport();
    } catch (const Error&) {
        std::this_thread::sleep_for(std::chrono::seconds(job.rank == 0 ? 0 : 10));
        throw;
    }
}

bool refuse(const launch::Job& job, const std::string& why) {
    if (job.rank == 0) {
        throw Error(fmt::format("cannot analyse on {} ranks: {}",
                                job.size ? std::to_string(*job.size) : "several", why));
    }
    return false;
}

}  // namespace

bool run_on_ranks(const launch::Job& job, MpiChoice choice,
                  const std::function<void(exchange::Exchange&)>& work) {
    const MpiFamily family = family_for(job, choice);
    if (!family.is_built()) {
        return refuse(job, family.why_not_built());
    }
    const std::unique_ptr<exchange::Transport> transport = start_mpi(job, family);
    if (job.size ? transport->size() != *job.size : transport->size() <= job.rank) {
        return refuse(job, fmt::format("{} does not know this launcher; choose its MPI with --mpi, "
                                       "or with LD_LIBRARY_PATH",
                                       family.title));
    }
    return exchange::run_on_network(*transport, work);
}

bool is_same_on_all(exchange::Exchange& exchange, uint64_t own) {
    const std::vector<uint64_t> all = exchange.join(std::vector{own});
    return std::count(all.begin(), all.end(), own) == std::ssize(all);
}

uint32_t count_ranks_on_host(exchange::Exchange& exchange) {
    const size_t own = std::hash<std::string>()(host_name());
    const std::vector<size_t> hosts = exchange.join(std::vector{own});
    return static_cast<uint32_t>(std::count(hosts.begin(), hosts.end(), own));
}

uint32_t threads_for_rank(uint32_t ranks_on_host) {
    const auto share = static_cast<uint32_t>(::sysconf(_SC_NPROCESSORS_ONLN) / ranks_on_host);
    return std::clamp<uint32_t>(share, 1, tbb::info::default_concurrency());
}

}  // namespace waitscope::cli
