#include "formats/otf1/catalog.h"

#include <fmt/core.h>

#include <numeric>

#include "base/text.h"
#include "formats/import/groups.h"
#include "formats/import/unexplained_waits.h"

namespace waitscope::formats::otf1 {
namespace {

using trace::Paradigm;
using trace::RegionRole;

std::string_view group_of(const Function& function, const Definitions& definitions) {
    const auto found = definitions.function_groups.find(function.group);
    return found != definitions.function_groups.end() ? std::string_view(found->second) : "";
}

// Users may regroup functions, so the names count where they can.
Paradigm paradigm_of(std::string_view name, std::string_view group) {
    if (name.starts_with("MPI_")) {
        return Paradigm::Mpi;
    }
    if (name.starts_with("!$omp") || group.starts_with("OMP")) {
        return Paradigm::OpenMp;
    }
    if (name.starts_with("pthread_")) {
        return Paradigm::Pthread;
    }
    if (starts_with_any(group, {"CUDA", "CUDRV"})) {
        return Paradigm::Cuda;
    }
    return group == "VT_API" ? Paradigm::MeasurementSystem : Paradigm::User;
}

RegionRole role_of(std::string_view name) {
    constexpr std::pair<std::string_view, RegionRole> constructs[] = {
        {"!$omp parallel", RegionRole::Parallel},
        {"!$omp ibarrier", RegionRole::ImplicitBarrier},
        {"!$omp barrier", RegionRole::Barrier},
        {"!$omp critical @", RegionRole::Critical},
        {"!$omp atomic", RegionRole::Atomic},
        {"!$omp ordered @", RegionRole::Ordered},
        {"!$omp flush", RegionRole::Flush},
        {"!$omp for", RegionRole::Loop},
        {"!$omp do", RegionRole::Loop}};
    for (const auto& [prefix, role] : constructs) {
        if (name.starts_with(prefix)) {
            return role;
        }
    }
    return RegionRole::Function;
}

Purpose mpi_purpose(std::string_view name) {
    if (is_any(name, {"MPI_Isend", "MPI_Issend", "MPI_Ibsend", "MPI_Irsend", "MPI_Start",
                      "MPI_Startall"})) {
        return Purpose::StartsSend;
    }
    if (name.starts_with("MPI_Wait")) {
        return name == "MPI_Waitall" ? Purpose::WaitsForAll : Purpose::WaitsForOne;
    }
    if (name.starts_with("MPI_Test")) {
        return Purpose::Tests;
    }
    return name == "MPI_Irecv" ? Purpose::PostsReceive : Purpose::Other;
}

trace::ValueType type_of_counter(uint64_t properties) {
    constexpr uint64_t type_bits = 480;
    constexpr uint64_t signed_bit = 32;
    switch (properties & type_bits) {
    case 256:
        return trace::ValueType::Float;
    case 288:
        return trace::ValueType::Double;
    default:
        return (properties & signed_bit) != 0 ? trace::ValueType::Int64 : trace::ValueType::Uint64;
    }
}

}  // namespace

Purpose purpose_of(const Function& function, const Definitions& definitions) {
    const std::string_view group = group_of(function, definitions);
    if (group == "VT_API") {
        return function.name == "tracing off" ? Purpose::TracingOff : Purpose::Overhead;
    }
    if (group == "GPU_IDLE" || group == "CUDA_IDLE") {
        return Purpose::GpuIdle;
    }
    if (function.name == "parallel region") {
        return Purpose::Forks;
    }
    if (role_of(function.name) == RegionRole::Parallel) {
        return Purpose::Parallel;
    }
    return waits_for_another_thread(function.name) ? Purpose::WaitsForThread
                                                   : mpi_purpose(function.name);
}

const Catalog::Region& Catalog::region(Token function) {
    if (const auto known = regions_.find(function); known != regions_.end()) {
        return known->second;
    }
    Function defined{fmt::format("(function {})", function)};
    if (const auto found = definitions_.functions.find(function);
        found != definitions_.functions.end()) {
        defined = found->second;
    } else {
        note_undefined("function", function);
    }
    return regions_[function] = {writer_.add_region(describe(defined), defined.name),
                                 purpose_of(defined, definitions_), defined.name};
}

trace::Region Catalog::describe(const Function& function) const {
    trace::Region region{function.name, "", 0, role_of(function.name),
                         paradigm_of(function.name, group_of(function, definitions_))};
    if (const auto place = definitions_.source_lines.find(function.source_line);
        place != definitions_.source_lines.end()) {
        const auto file = definitions_.source_files.find(place->second.file);
        region.file = file != definitions_.source_files.end() ? file->second : "";
        region.line = place->second.line;
    }
    return region;
}

trace::RegionRef Catalog::copy_region(const std::string& name) {
    const auto [entry, is_new] = copy_regions_.try_emplace(name);
    if (is_new) {
        entry->second =
            writer_.add_region({name, "", 0, RegionRole::DataTransfer, Paradigm::Cuda}, name);
    }
    return entry->second;
}

const Catalog::Comm& Catalog::comm(Token group) {
    const auto [entry, is_new] = comms_.try_emplace(group);
    if (!is_new) {
        return entry->second;
    }
    std::vector<uint64_t> members;
    const auto add = [&, &own_ranks = entry->second.own_ranks](Token token) {
        const auto process = definitions_.processes.find(token);
        if (process != definitions_.processes.end() &&
            own_ranks.try_emplace(process->second.rank, members.size()).second) {
            members.push_back(process->second.rank);
        }
    };
    const auto defined = definitions_.process_groups.find(group);
    if (defined != definitions_.process_groups.end()) {
        std::ranges::for_each(defined->second.members, add);
    } else {
        std::ranges::for_each(definitions_.ranks,
                              [&](const Rank& rank) { add(rank.threads.front()); });
    }
    const std::string name =
        defined != definitions_.process_groups.end() ? defined->second.name : "MPI_COMM_WORLD";
    entry->second.ref = define_communicator(writer_, name, members);
    return entry->second;
}

std::optional<uint32_t> Catalog::rank_in(const Comm& comm, Token process) const {
    const auto defined = definitions_.processes.find(process);
    const auto found = defined != definitions_.processes.end()
                           ? comm.own_ranks.find(defined->second.rank)
                           : comm.own_ranks.end();
    return found != comm.own_ranks.end() ? std::optional(found->second) : std::nullopt;
}

const Catalog::Counter* Catalog::counter(Token token) {
    if (const auto known = counters_.find(token); known != counters_.end()) {
        return &known->second;
    }
    const auto found = definitions_.counters.find(token);
    if (found == definitions_.counters.end()) {
        note_undefined("counter", token);
        return nullptr;
    }
    const auto& [name, unit, properties] = found->second;
    const trace::ValueType type = type_of_counter(properties);
    const bool accumulates = (properties & 3) == 0 && type != trace::ValueType::Float &&
                             type != trace::ValueType::Double;
    const trace::Counter counter{
        name, unit, accumulates ? trace::Counter::Mode::Increment : trace::Counter::Mode::Level, 1};
    return &(counters_[token] = {writer_.add_counters({&counter, 1}), accumulates, type});
}

void Catalog::note_undefined(std::string_view what, Token token) {
    problems_.note(trace::ProblemKind::UndefinedReference,
                   [&] { return fmt::format("{} {}", what, token); });
}

}  // namespace waitscope::formats::otf1
