#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "analysis/result.h"
#include "otf2/archive_writer.h"
#include "otf2/event_writer.h"
#include "support/scratch.h"

// Traces that are written in the test. A tick is a second, so that results are exact.
namespace waitscope::test {

using trace::CollectiveOp;

inline constexpr trace::CommRef world{0};

class TestTrace;

// Writes one location's events, in order of time.
class Lane {
public:
    Lane(TestTrace& trace, const Path& file);

    template <class Event>
    Lane& at(uint64_t time, const Event& event, codec::Attributes attributes = {}) {
        events_.write(time, event, attributes);
        return *this;
    }

    Lane& enter(uint64_t time, const std::string& region);
    Lane& leave(uint64_t time, const std::string& region);

    // Events that start something go at the call's Enter, and the others at its Leave.
    template <class... Events>
    Lane& call(const std::string& region, uint64_t from, uint64_t to, const Events&... events) {
        enter(from, region);
        (at(starts_something<Events> ? from : to, events), ...);
        return leave(to, region);
    }

    Lane& send(uint64_t from, uint64_t to, uint32_t receiver, uint32_t tag = 0, uint64_t bytes = 8);
    Lane& recv(uint64_t from, uint64_t to, uint32_t sender, uint32_t tag = 0);
    Lane& isend(uint64_t time, uint32_t receiver, uint64_t request, uint32_t tag = 0);
    Lane& irecv(uint64_t time, uint64_t request);
    Lane& collective(const std::string& region, uint64_t from, uint64_t to,
                     const trace::MpiCollectiveEnd& end);
    Lane& barrier(uint64_t from, uint64_t to, trace::CommRef comm = world);

    uint64_t close() { return events_.close(); }

private:
    template <class Event>
    static constexpr bool starts_something =
        codec::is_one_of<Event, trace::MpiSend, trace::MpiIsend, trace::MpiIrecvRequest,
                         trace::MpiCollectiveBegin, trace::NonBlockingCollectiveRequest,
                         trace::RmaCollectiveBegin, trace::IoOperationBegin, trace::IoCreateHandle>;

    TestTrace& trace_;
    otf2::EventWriter<> events_;
};

inline trace::MpiIrecv arrival(uint32_t sender, uint64_t request, uint32_t tag = 0) {
    return {sender, world, tag, 8, request};
}

class Analysed {
public:
    explicit Analysed(analysis::Result its_result) : result(std::move(its_result)) {}

    double total(const std::string& metric) const;
    // Summed over the call paths that end in `path`, such as "main/MPI_Recv".
    double value(const std::string& metric, uint32_t location, const std::string& path = "") const;
    // Summed over the call paths that have `function` in a name.
    double inclusive(const std::string& metric, uint32_t location,
                     const std::string& function) const;
    // All wait states together.
    double waiting() const;
    std::vector<double> by_location(const std::string& metric) const;
    // By the name in JSON.
    std::map<std::string, uint64_t> problems() const;
    std::string path_name(profile::CallPathId path) const;
    std::string json() const;

    analysis::Result result;

private:
    profile::MetricId id_of(const std::string& metric) const;
};

inline const analysis::Options as_scalasca{analysis::Patterns::Scalasca,
                                           analysis::ClockCorrection::Off};

// Analyses with 1 and with 3 partitions, and with all tables on disk. Fails the test unless the
// results are the same.
Analysed analyze(const Path& trace, const analysis::Options& options = {});

enum class Hosts { One, OnePerRank };

class TestTrace {
public:
    explicit TestTrace(uint32_t ranks, uint32_t threads = 1, Hosts hosts = Hosts::One,
                       uint64_t ticks_per_second = 1);

    Lane& operator[](uint32_t rank) { return thread(rank, 0); }
    Lane& thread(uint32_t rank, uint32_t thread) { return lanes_[rank * threads_ + thread]; }
    // A new stream on the GPU with that index.
    Lane& stream(uint32_t rank, uint32_t device);
    trace::RegionRef region(const std::string& name);
    trace::CommRef comm(const std::vector<uint64_t>& ranks);
    trace::CommRef inter_comm(const std::vector<uint64_t>& first,
                              const std::vector<uint64_t>& second);
    trace::GroupRef group(const std::vector<uint64_t>& ranks);
    // Threads are counted through all ranks here. The first is the master.
    trace::CommRef team(const std::vector<uint64_t>& threads);
    otf2::ArchiveWriter& definitions() { return writer_; }

    // Ends the writing, and returns the archive.
    const otf2::ArchivePaths& close();
    Analysed analyze(const analysis::Options& options = {});

private:
    Scratch scratch_;
    otf2::ArchiveWriter writer_;
    std::deque<Lane> lanes_;
    std::map<std::string, trace::RegionRef> regions_;
    std::vector<std::pair<otf2::NodeRef, otf2::LocationGroupRef>> processes_;
    std::map<std::pair<otf2::NodeRef, uint32_t>, otf2::NodeRef> devices_;
    uint32_t threads_;
    bool closed_ = false;
};

}  // namespace waitscope::test
