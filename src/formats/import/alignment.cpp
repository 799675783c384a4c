// Hosts' clocks disagree. The kernels of a collective end at nearly one moment, which tells by how
// much. Processes of one host keep their relation, which is exact.

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "formats/import/capture.h"

namespace waitscope::formats {
namespace {

using Kernels = std::vector<Capture::CollectiveKernel>;
using Series = std::map<uint64_t, Kernels>;

// The processes that share a clock. Where the host is not known, each may have its own.
struct Host {
    std::vector<ProcessNumber> processes;
    bool is_aligned = false;
};

struct Evidence {
    std::vector<int64_t> offsets;
    size_t impossible = 0;  // Pairs that do not even overlap.
};

int64_t median_of(std::vector<int64_t> values) {
    const auto median = values.begin() + static_cast<ptrdiff_t>(values.size() / 2);
    std::nth_element(values.begin(), median, values.end());
    return *median;
}

// Zero where they scatter as widely as they are large.
int64_t agreed_offset(std::vector<int64_t> offsets) {
    const int64_t median = median_of(offsets);
    for (int64_t& offset : offsets) {
        offset = std::abs(offset - median);
    }
    return std::abs(median) / 2 > median_of(std::move(offsets)) ? median : 0;
}

IdVector<ProcessNumber, Series> series_of_processes(const Capture& capture) {
    IdVector<ProcessNumber, Series> all(capture.processes.size());
    for (const Capture::StreamFacts& stream : capture.streams) {
        for (const Capture::CollectiveKernel& kernel : stream.common_ends) {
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
          times_(capture.times_of_processes()) {
        std::map<std::string, size_t> named;
        for (const ProcessNumber number : capture.processes.ids()) {
            const std::string& name = capture.processes[number].host;
            const size_t host = name == trace::unknown_host
                                    ? hosts_.size()
                                    : named.try_emplace(name, hosts_.size()).first->second;
            hosts_.resize(std::max(hosts_.size(), host + 1));
            hosts_[host].processes.push_back(number);
            for (const auto& entry : series_[number]) {
                members_[entry.first].push_back(host);
            }
        }
    }

    // From each aligned host on to those that share a series with it.
    void align() {
        for (Host& root : hosts_) {
            if (!root.is_aligned) {
                settle(root, start_together(root));
            }
            for (; !reached_.empty(); reached_.pop_front()) {
                Host& host = hosts_[reached_.front()];
                const Evidence evidence = host.is_aligned ? Evidence() : evidence_for(host);
                if (!evidence.offsets.empty()) {
                    settle(host, correction_by(evidence, host));
                }
            }
        }
    }

private:
    const Capture::Process& first_of(const Host& host) const {
        return capture_.processes[host.processes.front()];
    }

    void settle(Host& host, int64_t correction) {
        host.is_aligned = true;
        for (const ProcessNumber number : host.processes) {
            capture_.processes[number].shift += correction;
            for (const auto& [key, kernels] : series_[number]) {
                if (references_.try_emplace({key, kernels.size()}, number).second) {
                    reached_.insert(reached_.end(), members_[key].begin(), members_[key].end());
                }
            }
        }
    }

    void compare(ProcessNumber number, ProcessNumber reference, uint64_t key,
                 Evidence& evidence) const {
        const Kernels& own = series_[number].at(key);
        const Kernels& others = series_[reference].at(key);
        const int64_t gap = capture_.processes[reference].shift - capture_.processes[number].shift;
        for (size_t index = 0; index < own.size(); ++index) {
            evidence.offsets.push_back(others[index].end + gap - own[index].end);
            const bool overlap = others[index].start + gap <= own[index].end &&
                                 own[index].start <= others[index].end + gap;
            evidence.impossible += overlap ? 0 : 1;
        }
    }

    Evidence evidence_for(const Host& host) const {
        Evidence evidence;
        for (const ProcessNumber number : host.processes) {
            for (const auto& [key, kernels] : series_[number]) {
                if (const auto found = references_.find({key, kernels.size()});
                    found != references_.end()) {
                    compare(number, found->second, key, evidence);
                }
            }
        }
        return evidence;
    }

    // Where the host is not known, it may be the same one, so only a contradiction moves a clock.
    int64_t correction_by(const Evidence& evidence, const Host& host) {
        const bool may_move = first_of(host).host != trace::unknown_host || evidence.impossible > 0;
        const int64_t correction = may_move ? agreed_offset(evidence.offsets) : 0;
        if (correction != 0) {
            capture_.notes.insert(
                "the ranks' clocks were aligned by the ends of their collectives");
        }
        return correction;
    }

    int64_t start_together(const Host& host) {
        TimeRange times;
        for (const ProcessNumber number : host.processes) {
            times.include(times_[number].first, times_[number].last);
        }
        const Capture::Process& process = first_of(host);
        if (process.clock != Capture::Clock::SinceBoot || times.is_empty()) {
            return 0;
        }
        if (!start_) {
            start_ = {process.host, times.first};
        }
        if (process.host == start_->first) {
            return 0;
        }
        capture_.notes.insert(
            "nothing relates the hosts' clocks, so their first events were put at one moment");
        return start_->second - times.first;
    }

    Capture& capture_;
    const IdVector<ProcessNumber, Series> series_;
    const IdVector<ProcessNumber, TimeRange> times_;
    std::vector<Host> hosts_;
    std::map<uint64_t, std::vector<size_t>> members_;  // The hosts of each series.
    // The first aligned process with so many kernels of a series.
    std::map<std::pair<uint64_t, size_t>, ProcessNumber> references_;
    std::deque<size_t> reached_;
    std::optional<std::pair<std::string, int64_t>> start_;  // A host, and its first event.
};

}  // namespace

void align_processes(Capture& capture) {
    Aligner(capture).align();
}

}  // namespace waitscope::formats
