#include "support/test_trace.h"

#include <gtest/gtest.h>

#include "analysis/analyze.h"
#include "report/json.h"

namespace waitscope::test {

using namespace trace;

Lane::Lane(TestTrace& trace, const Path& file)
    : trace_(trace), events_(file, otf2::ArchiveWriter::event_chunk_size) {}

Lane& Lane::enter(uint64_t time, const std::string& region) {
    return at(time, Enter{trace_.region(region)});
}

Lane& Lane::leave(uint64_t time, const std::string& region) {
    return at(time, Leave{trace_.region(region)});
}

Lane& Lane::send(uint64_t from, uint64_t to, uint32_t receiver, uint32_t tag, uint64_t bytes) {
    return call("MPI_Send", from, to, MpiSend{receiver, world, tag, bytes});
}

Lane& Lane::recv(uint64_t from, uint64_t to, uint32_t sender, uint32_t tag) {
    return call("MPI_Recv", from, to, MpiRecv{sender, world, tag, 8});
}

Lane& Lane::isend(uint64_t time, uint32_t receiver, uint64_t request, uint32_t tag) {
    return call("MPI_Isend", time, time, MpiIsend{receiver, world, tag, 8, request});
}

Lane& Lane::irecv(uint64_t time, uint64_t request) {
    return call("MPI_Irecv", time, time, MpiIrecvRequest{request});
}

Lane& Lane::collective(const std::string& region, uint64_t from, uint64_t to,
                       const MpiCollectiveEnd& end) {
    return call(region, from, to, MpiCollectiveBegin{}, end);
}

Lane& Lane::barrier(uint64_t from, uint64_t to, CommRef comm) {
    return collective("MPI_Barrier", from, to, {CollectiveOp::Barrier, comm, no_root, 0, 0});
}

profile::MetricId Analysed::id_of(const std::string& metric) const {
    return result.profile.find_metric(metric).value();
}

double Analysed::total(const std::string& metric) const {
    return result.profile.total(id_of(metric));
}

std::string Analysed::path_name(profile::CallPathId path) const {
    if (path == none<profile::CallPathId>) {
        return "";
    }
    return path_name(result.profile.paths[path].parent) + "/" + result.profile.region_of(path).name;
}

double Analysed::value(const std::string& metric, uint32_t location,
                       const std::string& path) const {
    double sum = 0;
    for (const profile::Cell& cell : result.profile.cells(id_of(metric))) {
        if (raw(cell.location) == location &&
            (path.empty() || ("/" + path_name(cell.path)).ends_with("/" + path))) {
            sum += cell.value;
        }
    }
    return sum;
}

double Analysed::inclusive(const std::string& metric, uint32_t location,
                           const std::string& function) const {
    double sum = 0;
    for (const profile::Cell& cell : result.profile.cells(id_of(metric))) {
        const bool counts = raw(cell.location) == location &&
                            path_name(cell.path).find(function) != std::string::npos;
        sum += counts ? cell.value : 0;
    }
    return sum;
}

double Analysed::waiting() const {
    double sum = 0;
    for (const profile::MetricSpec& metric : profile::table::metrics) {
        sum += metric.is_wait() ? total(std::string(metric.name)) : 0;
    }
    return sum;
}

std::vector<double> Analysed::by_location(const std::string& metric) const {
    std::vector<double> values(result.profile.locations.size());
    for (const profile::Cell& cell : result.profile.cells(id_of(metric))) {
        values[raw(cell.location)] += cell.value;
    }
    return values;
}

std::map<std::string, uint64_t> Analysed::problems() const {
    std::map<std::string, uint64_t> counts;
    for (const Problem& problem : result.problems) {
        counts[std::string(name_of(problem.kind))] = problem.count;
    }
    return counts;
}

std::string Analysed::json() const {
    std::string text;
    report::write_json(result, [&](std::string_view part) { text += part; });
    return text;
}

Analysed analyze(const Path& trace, const analysis::Options& options) {
    const otf2::ArchiveReader archive(trace);
    Analysed whole(analysis::analyze(archive, options));
    EXPECT_EQ(whole.json(), Analysed(analysis::analyze(archive, options, 3)).json());
    analysis::Options all_on_disk = options;
    all_on_disk.budget.in_memory = 0;
    EXPECT_EQ(whole.json(), Analysed(analysis::analyze(archive, all_on_disk)).json());
    return whole;
}

TestTrace::TestTrace(uint32_t ranks, uint32_t threads, Hosts hosts, uint64_t ticks_per_second)
    : writer_(scratch_ / "trace", size_t{ranks} * threads), threads_(threads) {
    writer_.set_clock({ticks_per_second, 0, 0});
    std::vector<uint64_t> masters;
    std::vector<uint64_t> all;
    otf2::NodeRef host{};
    for (uint32_t rank = 0; rank < ranks; ++rank) {
        if (rank == 0 || hosts == Hosts::OnePerRank) {
            host = writer_.add_node("node", "n" + std::to_string(rank + 1),
                                    otf2::Domain::SharedMemory, none<otf2::NodeRef>);
        }
        const otf2::LocationGroupRef process = writer_.add_process("rank", host);
        masters.push_back(rank);
        processes_.emplace_back(host, process);
        for (uint64_t thread = 0; thread < threads; ++thread) {
            const LocationRef location{all.emplace_back(thread << 32 | rank)};
            writer_.add_location(location, "Master thread", otf2::LocationType::CpuThread, 0,
                                 process);
            writer_.write_translation(location, {});
            lanes_.emplace_back(*this, writer_.paths().events(location));
        }
    }
    writer_.add_group(otf2::GroupType::CommLocations, Paradigm::Mpi, masters);
    writer_.add_group(otf2::GroupType::CommLocations, Paradigm::OpenMp, all);
    writer_.add_comm("MPI_COMM_WORLD", group(masters), none<GroupRef>, none<CommRef>);
}

Lane& TestTrace::stream(uint32_t rank, uint32_t device) {
    const auto [host, process] = processes_[rank];
    const auto [node, is_new] = devices_.try_emplace({host, device});
    if (is_new) {
        node->second =
            writer_.add_node("GPU", std::to_string(device), otf2::Domain::AcceleratorDevice, host);
    }
    const LocationRef location{uint64_t{lanes_.size()} << 32 | rank};
    writer_.add_location(location, "stream", otf2::LocationType::AcceleratorStream, 0,
                         writer_.add_device_context("context", node->second, process));
    writer_.write_translation(location, {});
    return lanes_.emplace_back(*this, writer_.paths().events(location));
}

GroupRef TestTrace::group(const std::vector<uint64_t>& ranks) {
    return writer_.add_group(otf2::GroupType::CommGroup, Paradigm::Mpi, ranks);
}

CommRef TestTrace::inter_comm(const std::vector<uint64_t>& first,
                              const std::vector<uint64_t>& second) {
    const GroupRef first_group = group(first);
    return writer_.add_comm("", first_group, group(second), world);
}

CommRef TestTrace::team(const std::vector<uint64_t>& threads) {
    return writer_.add_comm(
        "", writer_.add_group(otf2::GroupType::CommGroup, Paradigm::OpenMp, threads),
        none<GroupRef>, none<CommRef>);
}

RegionRef TestTrace::region(const std::string& name) {
    if (!regions_.contains(name)) {
        constexpr std::pair<const char*, Paradigm> prefixes[] = {
            {"MPI_", Paradigm::Mpi}, {"omp_", Paradigm::OpenMp}, {"cuda", Paradigm::Cuda},
            {"hip", Paradigm::Hip},  {"cl", Paradigm::OpenCl},   {"WAIT FOR", Paradigm::OpenCl},
            {"", Paradigm::User}};
        const auto* fitting =
            std::find_if(std::begin(prefixes), std::end(prefixes),
                         [&](const auto& prefix) { return name.starts_with(prefix.first); });
        const RegionRole role =
            name.starts_with("Memcpy") ? RegionRole::DataTransfer : RegionRole::Function;
        regions_[name] = writer_.add_region({name, "", 0, role, fitting->second}, name);
    }
    return regions_[name];
}

CommRef TestTrace::comm(const std::vector<uint64_t>& ranks) {
    return writer_.add_comm("", group(ranks), none<GroupRef>, world);
}

const otf2::ArchivePaths& TestTrace::close() {
    if (!std::exchange(closed_, true)) {
        for (Lane& lane : lanes_) {
            lane.close();
        }
        writer_.close();
    }
    return writer_.paths();
}

Analysed TestTrace::analyze(const analysis::Options& options) {
    return test::analyze(close().anchor, options);
}

}  // namespace waitscope::test
