// Hosts' clocks disagree. The kernels of a collective end at nearly one moment, which tells by how
// much. Processes of one host keep their relation, which is exact.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/import/capture.h"

namespace waitscope::formats {
namespace {

using Kernels = std::vector<Capture::CollectiveKernel>;
using Series = std::map<uint64_t, Kernels>;

struct Evidence {
    std::vector<int64_t> offsets;
    size_t impossible = 0;  // Pairs that do not even overlap.
};

IdVector<ProcessNumber, Series> series_of_processes(const Capture& capture) {
    IdVector<ProcessNumber, Series> all(capture.processes.size());
    for (const Capture::StreamFacts& stream : capture.streams) {
        for (const Capture::CollectiveKernel& kernel : stream.collectives) {
            all[stream.process][kernel.series].push_back(kernel);
        }
    }
    for (Series& series : all) {
        for (auto& [key, kernels] : series) {
            std::sort(kernels.begin(), kernels.end(),
                      [](const auto& a, const auto& b) { return a.start < b.start; });
        }
    }
    return all;
}

class Aligner {
public:
    explicit Aligner(Capture& capture)
        : capture_(capture),
          series_(series_of_processes(capture)),
          times_(capture.times_of_processes()) {}

    void align() {
        std::map<std::string, int64_t> corrections;
        for (const ProcessNumber number : capture_.processes.ids()) {
            Capture::Process& process = capture_.processes[number];
            if (process.host == trace::unknown_host || !corrections.contains(process.host)) {
                corrections[process.host] = raw(number) == 0 ? 0 : correction_of(number);
            }
            process.shift += corrections[process.host];
            for (const auto& entry : series_[number]) {
                references_.try_emplace(entry.first, number);
            }
        }
    }

private:
    Evidence evidence_for(ProcessNumber number) const {
        Evidence evidence;
        for (const auto& [key, own] : series_[number]) {
            const auto reference = references_.find(key);
            if (reference == references_.end() ||
                series_[reference->second].at(key).size() != own.size()) {
                continue;
            }
            const Kernels& others = series_[reference->second].at(key);
            const int64_t gap =
                capture_.processes[reference->second].shift - capture_.processes[number].shift;
            for (size_t index = 0; index < own.size(); ++index) {
                evidence.offsets.push_back(others[index].end + gap - own[index].end);
                const bool overlap = others[index].start + gap <= own[index].end &&
                                     own[index].start <= others[index].end + gap;
                evidence.impossible += overlap ? 0 : 1;
            }
        }
        return evidence;
    }

    // Where the host is not known, it may be the same one, so only a contradiction moves a clock.
    int64_t correction_of(ProcessNumber number) {
        const Capture::Process& process = capture_.processes[number];
        Evidence evidence = evidence_for(number);
        std::vector<int64_t>& offsets = evidence.offsets;
        if (!offsets.empty() && (process.host != trace::unknown_host || evidence.impossible > 0)) {
            const auto median = offsets.begin() + static_cast<ptrdiff_t>(offsets.size() / 2);
            std::nth_element(offsets.begin(), median, offsets.end());
            capture_.notes.insert(
                "the ranks' clocks were aligned by the ends of their collectives");
            return *median;
        }
        if (process.clock == Capture::Clock::SinceBoot && offsets.empty() &&
            process.host != capture_.processes.front().host && !times_[number].is_empty() &&
            !times_.front().is_empty()) {
            capture_.notes.insert(
                "nothing relates the hosts' clocks, so their first events were put at one moment");
            return times_.front().first - times_[number].first;
        }
        return 0;
    }

    Capture& capture_;
    const IdVector<ProcessNumber, Series> series_;
    const IdVector<ProcessNumber, TimeRange> times_;
    std::map<uint64_t, ProcessNumber> references_;  // The first process in each series.
};

}  // namespace

void align_processes(Capture& capture) {
    Aligner(capture).align();
}

}  // namespace waitscope::formats
