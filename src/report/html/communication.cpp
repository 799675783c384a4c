#include "report/html/parts.h"
#include "report/html/traffic.h"

namespace waitscope::report {
namespace {

double seconds_of(Nanoseconds time) {
    return static_cast<double>(time) / 1e9;
}

// In columns, which compress far better than rows.
template <class Rows, class FlowOf>
void write_flows(JsonWriter& json, const Rows& rows, FlowOf flow_of) {
    const auto flow = [&](const auto& row) -> const Flow& { return std::invoke(flow_of, row); };
    json.key("bytes").array(rows, [&](const auto& row) { json.value(flow(row).bytes); });
    json.key("messages").array(rows, [&](const auto& row) { json.value(flow(row).messages); });
    json.key("waited").array(rows,
                             [&](const auto& row) { json.rounded(seconds_of(flow(row).waited)); });
}

}  // namespace

void write_communication(JsonWriter& json, const formats::Scene& scene) {
    const Traffic traffic = measure_traffic(scene);
    json.key("ranks").value(scene.definitions().processes.size());
    json.key("group").value(traffic.group);
    json.key("side").value(traffic.side);
    json.key("matrix").object([&] { write_flows(json, traffic.matrix, std::identity()); });
    json.key("pairs").object([&] {
        json.key("from").array(traffic.pairs,
                               [&](const RankPair& pair) { json.value(raw(pair.from)); });
        json.key("to").array(traffic.pairs,
                             [&](const RankPair& pair) { json.value(raw(pair.to)); });
        write_flows(json, traffic.pairs, &RankPair::flow);
    });
    json.key("allPairs").value(traffic.all_pairs);
    json.key("sizes").value(traffic.sizes);
    json.key("waitedWithinRanks").value(seconds_of(traffic.waited_within_ranks));
    json.key("bytesWithoutRoot").value(traffic.bytes_without_root);
}

}  // namespace waitscope::report
