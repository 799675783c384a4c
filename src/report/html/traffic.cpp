#include "report/html/traffic.h"

#include <bit>
#include <mutex>

#include "analysis/mail.h"

namespace waitscope::report {
namespace {

using trace::ProcessId;

// With more columns, each would be less than two pixels wide.
constexpr size_t most_columns = 256;
constexpr size_t size_classes = 65;

// What one location's rows say.
class LocationTraffic {
public:
    LocationTraffic(const formats::Scene& scene, LocationId location)
        : scene_(scene), location_(location), self_(scene.partition().process_of(location)) {
        add_messages();
        add_collectives();
        add_waits();
    }

    // Each pair goes to its receiver, which may hear of it from several locations.
    void post(analysis::Outbox<RankPair>& outbox) const {
        flows_.for_each([&](const Ranks& ranks, const Flow& flow) {
            outbox.post(scene_.partition().locations_of(ranks.to).first,
                        {ranks.from, ranks.to, flow});
        });
    }

    void add_totals_to(Traffic& traffic) const {
        std::ranges::transform(traffic.sizes, sizes_, traffic.sizes.begin(), std::plus<>());
        traffic.waited_within_ranks += waited_within_rank_;
        traffic.bytes_without_root += bytes_without_root_;
    }

private:
    struct Ranks {
        ProcessId from;
        ProcessId to;

        bool operator==(const Ranks&) const = default;
    };

    void add_message(ProcessId from, ProcessId to, uint64_t bytes) {
        flows_[{from, to}] += {bytes, 1, 0};
        ++sizes_[std::bit_width(bytes)];
    }

    bool is_left_out(analysis::LocalPoint point) const {
        return scene_.scan().calls[location_].is_left_out(point.call);
    }

    void add_messages() {
        scene_.analysis().messages().for_each(
            location_, [&](const analysis::SendSide& send, const analysis::Receive& receive) {
                if (!is_left_out(receive.completion)) {
                    add_message(scene_.partition().process_of(send.start.at.location), self_,
                                send.bytes);
                }
            });
    }

    // None for the root's own side of an inter-communicator, whose members move nothing.
    ProcessId root_of(const analysis::Collective& collective) const {
        const auto comm = trace::CommId{collective.series.id};
        return comm == none<trace::CommId>
                   ? none<ProcessId>
                   : scene_.definitions().peer(comm, self_, collective.root);
    }

    void add_collective(const analysis::Collective& collective) {
        using enum trace::CollectiveOp;
        const trace::CollectiveOp op = collective.op;
        const bool spreads = op == Bcast || op == Scatter || op == Scatterv;
        const bool collects = op == Reduce || op == Gather || op == Gatherv;
        if (!spreads && !collects) {
            bytes_without_root_ += collective.bytes_sent;
            return;
        }
        const ProcessId root = root_of(collective);
        const uint64_t bytes = spreads ? collective.bytes_received : collective.bytes_sent;
        if (root != none<ProcessId> && root != self_ && bytes > 0) {
            add_message(spreads ? root : self_, spreads ? self_ : root, bytes);
        }
    }

    void add_collectives() {
        using Kind = analysis::Series::Kind;
        for (const analysis::Collective& collective : scene_.scan().collectives[location_]) {
            const Kind kind = collective.series.kind;
            if ((kind == Kind::Blocking || kind == Kind::NonBlocking) &&
                !is_left_out(collective.completion)) {
                add_collective(collective);
            }
        }
    }

    void add_waits() {
        for (const WaitSpan& wait : scene_.waits(location_)) {
            const ProcessId causer = scene_.partition().process_of(wait.causer);
            (causer == self_ ? waited_within_rank_ : flows_[{causer, self_}].waited) +=
                wait.end - wait.start;
        }
    }

    const formats::Scene& scene_;
    const LocationId location_;
    const ProcessId self_;
    FlatMap<Ranks, Flow> flows_;
    std::array<uint64_t, size_classes> sizes_{};
    Nanoseconds waited_within_rank_ = 0;
    uint64_t bytes_without_root_ = 0;
};

std::pair<ProcessId, ProcessId> ranks_of(const RankPair& pair) {
    return {pair.from, pair.to};
}

// Keeps the `most` largest by each measure. Ties go by ranks, so the order of arrival does not
// matter.
void keep_largest(std::vector<RankPair>& pairs, size_t most) {
    std::vector<RankPair> kept;
    const auto keep_by = [&](auto Flow::*measure) {
        const auto end = pairs.begin() + static_cast<ptrdiff_t>(std::min(most, pairs.size()));
        std::nth_element(pairs.begin(), end, pairs.end(),
                         [&](const RankPair& a, const RankPair& b) {
                             return std::pair(b.flow.*measure, ranks_of(a)) <
                                    std::pair(a.flow.*measure, ranks_of(b));
                         });
        std::copy_if(pairs.begin(), end, std::back_inserter(kept),
                     [&](const RankPair& pair) { return pair.flow.*measure > 0; });
    };
    keep_by(&Flow::bytes);
    keep_by(&Flow::messages);
    keep_by(&Flow::waited);
    std::ranges::sort(kept, {}, ranks_of);
    const auto is_same = [](const RankPair& a, const RankPair& b) {
        return ranks_of(a) == ranks_of(b);
    };
    kept.erase(std::unique(kept.begin(), kept.end(), is_same), kept.end());
    pairs = std::move(kept);
}

// The page opens a group from the pairs. Without groups it needs them only for its list.
size_t most_pairs(const Traffic& traffic) {
    return traffic.group > 1 ? 25'000 : 100;
}

// `letters` are all that one receiver has got.
void add_pairs(const store::Column<RankPair>& letters, Traffic& traffic) {
    std::map<ProcessId, RankPair> by_sender;
    for (const RankPair& letter : letters) {
        by_sender.try_emplace(letter.from, RankPair{letter.from, letter.to, {}})
            .first->second.flow += letter.flow;
    }
    for (const auto& [sender, pair] : by_sender) {
        traffic
            .matrix[raw(pair.from) / traffic.group * traffic.side + raw(pair.to) / traffic.group] +=
            pair.flow;
        traffic.pairs.push_back(pair);
    }
    traffic.all_pairs += by_sender.size();
    if (traffic.pairs.size() > 8 * most_pairs(traffic)) {
        keep_largest(traffic.pairs, most_pairs(traffic));
    }
}

void sum_over_partitions(exchange::Exchange& exchange, Traffic& traffic) {
    traffic.matrix = exchange.sum_each(std::move(traffic.matrix));
    traffic.sizes = exchange.sum_each(std::move(traffic.sizes));
    traffic.all_pairs = exchange.sum(traffic.all_pairs);
    traffic.waited_within_ranks =
        static_cast<Nanoseconds>(exchange.sum(traffic.waited_within_ranks));
    traffic.bytes_without_root = exchange.sum(traffic.bytes_without_root);
    keep_largest(traffic.pairs, most_pairs(traffic));
    traffic.pairs = exchange.collect(std::move(traffic.pairs));
    keep_largest(traffic.pairs, most_pairs(traffic));
}

}  // namespace

Traffic measure_traffic(const formats::Scene& scene) {
    const analysis::Partition& partition = scene.partition();
    const size_t ranks = scene.definitions().processes.size();
    Traffic traffic;
    traffic.group = (ranks + most_columns - 1) / most_columns;
    traffic.side = (ranks + traffic.group - 1) / traffic.group;
    traffic.matrix.resize(traffic.side * traffic.side);
    traffic.sizes.resize(size_classes);
    std::mutex mutex;
    const analysis::Table<RankPair> letters = analysis::mail_from_locations<RankPair>(
        partition, [&](LocationId location, analysis::Outbox<RankPair>& outbox) {
            const LocationTraffic own(scene, location);
            own.post(outbox);
            const std::lock_guard lock(mutex);
            own.add_totals_to(traffic);
        });
    for (const LocationId location : partition.locations()) {
        add_pairs(letters[location], traffic);
    }
    sum_over_partitions(partition.exchange(), traffic);
    return traffic;
}

}  // namespace waitscope::report
