#include <bit>

#include "report/html/parts.h"

namespace waitscope::report {
namespace {

// More than this would be less than two pixels each.
constexpr size_t most_columns = 256;

struct Traffic {
    std::vector<uint64_t> bytes;
    std::vector<uint64_t> messages;
    std::vector<Nanoseconds> waited;
    std::vector<uint64_t> sizes;  // Entry n counts the messages whose size has n binary digits.
};

// `group` ranks share a row, and a column.
Traffic measure_traffic(const formats::Scene& scene, size_t group, size_t side) {
    IdVector<LocationId, size_t> places;
    for (const trace::Location& location : scene.definitions().locations) {
        places.add(raw(location.process) / group);
    }
    const auto cell = [&](LocationId from, LocationId to) {
        return places[from] * side + places[to];
    };
    Traffic traffic{std::vector<uint64_t>(side * side), std::vector<uint64_t>(side * side),
                    std::vector<Nanoseconds>(side * side), std::vector<uint64_t>(65)};
    for (const LocationId location : scene.partition().locations()) {
        scene.analysis().messages().for_each(
            location, [&](const analysis::SendSide& send, const analysis::Receive& /*receive*/) {
                traffic.bytes[cell(send.start.at.location, location)] += send.bytes;
                ++traffic.messages[cell(send.start.at.location, location)];
                ++traffic.sizes[std::bit_width(send.bytes)];
            });
        for (const WaitSpan& wait : scene.waits(location)) {
            traffic.waited[cell(wait.causer, location)] += wait.end - wait.start;
        }
    }
    return traffic;
}

}  // namespace

// A row is a sender or a causer, and a column a receiver or a waiter.
void write_communication(JsonWriter& json, const formats::Scene& scene) {
    const size_t ranks = scene.definitions().processes.size();
    const size_t group = (ranks + most_columns - 1) / most_columns;
    const size_t side = (ranks + group - 1) / group;
    Traffic traffic = measure_traffic(scene, group, side);
    exchange::Exchange& exchange = scene.partition().exchange();
    json.key("group").value(group);
    json.key("side").value(side);
    json.key("bytes").value(exchange.sum_each(std::move(traffic.bytes)));
    json.key("messages").value(exchange.sum_each(std::move(traffic.messages)));
    json.key("waited").array(exchange.sum_each(std::move(traffic.waited)), [&](Nanoseconds time) {
        json.rounded(static_cast<double>(time) / 1e9);
    });
    json.key("sizes").value(exchange.sum_each(std::move(traffic.sizes)));
}

}  // namespace waitscope::report
