#include <algorithm>

#include "base/text.h"
#include "formats/import/call_nester.h"
#include "formats/import/groups.h"

namespace waitscope::formats {
namespace {

using namespace trace;
using otf2::location_of;

class CaptureWriter {
public:
    CaptureWriter(Capture& capture, const Path& directory)
        : capture_(capture),
          writer_(directory, capture.threads.size() + capture.processes.size()),
          tree_(writer_),
          times_(capture.times_of_processes()),
          places_(capture.processes.size()) {}

    void write() {
        otf2::define_conventions(writer_);
        define_clock();
        shorten_to_threads();
        prepare_gloo_waits();
        for (Region region : capture_.regions) {
            region.paradigm =
                region.paradigm == Paradigm::Unknown ? capture_.runtime : region.paradigm;
            writer_.add_region(region, region.name);
        }
        define_processes();
        number_threads();
        define_contingents(writer_, thread_counts());
        write_threads(MpiWriter(capture_, order_, writer_));
        capture_.devices.write(
            writer_, tree_, otf2::DeviceWriter::Calls::Regions,
            [&](otf2::StreamId stream) { return places_[capture_.streams[stream].process]; });
        otf2::set_lines(writer_, property::notes, capture_.notes);
        otf2::set_import_problems(writer_, capture_.problems);
        writer_.close();
    }

private:
    void define_clock() {
        TimeRange all;
        for (const ProcessNumber number : capture_.processes.ids()) {
            if (!times_[number].is_empty()) {
                const int64_t shift = capture_.processes[number].shift;
                all.include(times_[number].first + shift, times_[number].last + shift);
            }
        }
        const int64_t raised = std::max<int64_t>(0, -all.first);
        for (const ProcessNumber number : capture_.processes.ids()) {
            const int64_t shift = places_[number].shift = capture_.processes[number].shift + raised;
            if (times_[number].is_empty()) {
                times_[number].include(all.first + raised - shift, all.first + raised - shift);
            }
        }
        writer_.set_clock({1'000'000'000, static_cast<uint64_t>(all.first + raised),
                           static_cast<uint64_t>(all.last - all.first)});
    }

    // Devices may have been traced for longer, and what the host did meanwhile is not known.
    void shorten_to_threads() {
        IdVector<ProcessNumber, TimeRange> traced(times_.size());
        for (const Capture::Thread& thread : capture_.threads) {
            traced[thread.process].include(thread.times.first, thread.times.last);
        }
        for (const ProcessNumber number : traced.ids()) {
            const int64_t first = times_[number].first;
            times_[number] = traced[number].is_empty() ? TimeRange{first, first} : traced[number];
        }
    }

    void prepare_gloo_waits() {
        gloo_collectives_ = match_gloo_collectives(capture_);
        if (!capture_.gloo_runs.empty()) {
            const auto define = [&](const char* name) {
                return RegionRef{capture_.region(name, RegionRole::Wrapper, Paradigm::None)};
            };
            gloo_regions_ = {define(region_name::gloo_start), define(region_name::gloo_wait)};
        }
    }

    void define_processes() {
        order_.resize(capture_.processes.size());
        std::copy(capture_.processes.ids().begin(), capture_.processes.ids().end(), order_.begin());
        std::stable_sort(order_.begin(), order_.end(), [&](ProcessNumber a, ProcessNumber b) {
            return capture_.processes[a].rank.value_or(UINT32_MAX) <
                   capture_.processes[b].rank.value_or(UINT32_MAX);
        });
        for (uint32_t rank = 0; rank < order_.size(); ++rank) {
            const Capture::Process& process = capture_.processes[order_[rank]];
            otf2::StreamOwner& place = places_[order_[rank]];
            place.rank = rank;
            place.host = tree_.host(process.host);
            place.process = writer_.add_process(process.rank ? fmt::format("Rank {}", *process.rank)
                                                             : fmt::format("Process {}", rank),
                                                place.host);
            if (process.rank && process.rank != rank && order_.size() > 1) {
                renumbered_.push_back(fmt::format("{} is {}", *process.rank, rank));
            }
        }
        if (!renumbered_.empty()) {
            renumbered_.resize(std::min<size_t>(renumbered_.size(), 16));
            capture_.notes.insert(fmt::format("ranks are numbered without gaps here: the run's {}",
                                              fmt::join(renumbered_, ", ")));
        }
    }

    // A process needs a thread, also where only its devices were traced.
    void number_threads() {
        for (const ProcessNumber process : order_) {
            capture_.threads.add({process, "Master thread", false});
        }
        std::vector<ThreadNumber> threads(capture_.threads.size());
        std::copy(capture_.threads.ids().begin(), capture_.threads.ids().end(), threads.begin());
        const auto key = [&](ThreadNumber number) {
            const Capture::Thread& thread = capture_.threads[number];
            return std::tuple(thread.times.is_empty(), !thread.is_main, thread.times.first);
        };
        std::stable_sort(threads.begin(), threads.end(),
                         [&](ThreadNumber a, ThreadNumber b) { return key(a) < key(b); });
        numbers_.resize(threads.size(), UINT32_MAX);
        gloo_collectives_.resize(threads.size());
        for (const ThreadNumber thread : threads) {
            uint32_t& count = places_[capture_.threads[thread].process].threads;
            if (!capture_.threads[thread].times.is_empty() || count == 0) {
                numbers_[thread] = count++;
            }
        }
    }

    // One thread's file, between its first and its last event.
    class ThreadFile {
    public:
        ThreadFile(CaptureWriter& owner, const MpiWriter& mpi, ThreadNumber number)
            : writer_(owner.writer_),
              problems_(owner.capture_.problems),
              thread_(owner.capture_.threads[number]),
              place_(owner.places_[thread_.process]),
              is_first_(owner.numbers_[number] == 0),
              times_(is_first_ ? owner.times_[thread_.process] : thread_.times),
              ref_(location_of(place_.rank, owner.numbers_[number])),
              events_(writer_.paths().events(ref_), otf2::ArchiveWriter::event_chunk_size),
              calls(owner.capture_, mpi, events_, place_.shift,
                    {events_, place_.shift, owner.gloo_regions_, owner.gloo_collectives_[number]}) {
            const StringRef program =
                writer_.string(owner.capture_.processes[thread_.process].program);
            if (is_first_) {
                events_.write(times_.first + place_.shift, ProgramBegin{program, {}});
            } else {
                events_.write(times_.first + place_.shift, ThreadBegin{contingent(), UINT64_MAX});
            }
        }

        // Returns how many calls were cut.
        uint64_t close() {
            const uint64_t cuts = calls.finish();
            calls.unexplained_waits().note(problems_, times_.last - times_.first);
            if (is_first_) {
                events_.write(times_.last + place_.shift, ProgramEnd{INT64_MAX});
            } else {
                events_.write(times_.last + place_.shift, ThreadEnd{contingent(), UINT64_MAX});
            }
            writer_.add_location(ref_, thread_.name, otf2::LocationType::CpuThread, events_.close(),
                                 place_.process);
            writer_.write_translation(ref_, {});
            return cuts;
        }

    private:
        CommRef contingent() const { return CommRef{place_.rank}; }

        otf2::ArchiveWriter& writer_;
        Problems& problems_;
        const Capture::Thread& thread_;
        const otf2::StreamOwner& place_;
        const bool is_first_;
        const TimeRange times_;
        const LocationRef ref_;
        otf2::EventWriter<> events_;

    public:
        CallNester calls;
    };

    void write_threads(const MpiWriter& mpi) {
        std::optional<ThreadFile> file;
        ThreadNumber current = none<ThreadNumber>;
        uint64_t cuts = 0;
        capture_.calls.drain([&](const Capture::Call& call) {
            if (std::exchange(current, call.thread) != call.thread) {
                cuts += file ? file->close() : 0;
                file.emplace(*this, mpi, current);
            }
            file->calls.add(call);
        });
        cuts += file ? file->close() : 0;
        for (const ThreadNumber thread : capture_.threads.ids()) {
            if (numbers_[thread] == 0 && capture_.threads[thread].times.is_empty()) {
                ThreadFile(*this, mpi, thread).close();
            }
        }
        if (cuts > 0) {
            capture_.notes.insert(counted(cuts, "call") +
                                  " on the host overlapped another in part, and one of each two "
                                  "was cut so that they nest");
        }
    }

    std::vector<uint32_t> thread_counts() const {
        std::vector<uint32_t> counts;
        counts.reserve(order_.size());
        for (const ProcessNumber process : order_) {
            counts.push_back(places_[process].threads);
        }
        return counts;
    }

    Capture& capture_;
    otf2::ArchiveWriter writer_;
    otf2::SystemTree tree_;
    IdVector<ProcessNumber, TimeRange> times_;
    IdVector<ProcessNumber, otf2::StreamOwner> places_;
    std::vector<ProcessNumber> order_;  // By rank.
    std::vector<std::string> renumbered_;
    IdVector<ThreadNumber, uint32_t> numbers_;
    IdVector<ThreadNumber, std::vector<GlooCollective>> gloo_collectives_;
    GlooWaits::Regions gloo_regions_{};
};

}  // namespace

void write_capture(Capture& capture, const Path& directory) {
    CaptureWriter(capture, directory).write();
}

}  // namespace waitscope::formats
