#include <bit>

#include "report/html/parts.h"

namespace waitscope::report {
namespace {

// More than this would be less than two pixels each.
constexpr size_t most_columns = 256;

struct Traffic {
    std::vector<uint64_t> bytes;
    std::vector<uint64_t> messages;
    std::vector<double> waited;
    std::vector<uint64_t> sizes;  // Entry n counts the messages whose size has n binary digits.
};

}  // namespace

// A row is a sender or a causer, and a column a receiver or a waiter.
void write_communication(JsonWriter& json, const formats::Scene& scene) {
    const trace::Definitions& definitions = scene.definitions();
    const size_t ranks = definitions.processes.size();
    const size_t group = (ranks + most_columns - 1) / most_columns;
    const size_t side = (ranks + group - 1) / group;
    const auto cell = [&](LocationId from, LocationId to) {
        return raw(definitions.locations[from].process) / group * side +
               raw(definitions.locations[to].process) / group;
    };
    Traffic traffic{std::vector<uint64_t>(side * side), std::vector<uint64_t>(side * side),
                    std::vector<double>(side * side), std::vector<uint64_t>(65)};
    for (const LocationId location : definitions.locations.ids()) {
        for (const analysis::Message& message : scene.details(location).received) {
            traffic.bytes[cell(message.send.location, location)] += message.bytes;
            ++traffic.messages[cell(message.send.location, location)];
            ++traffic.sizes[std::bit_width(message.bytes)];
        }
        for (const WaitSpan& wait : scene.details(location).waits) {
            traffic.waited[cell(wait.causer, location)] +=
                definitions.seconds(static_cast<double>(wait.end - wait.start));
        }
    }
    json.key("group").value(group);
    json.key("side").value(side);
    json.key("bytes").value(traffic.bytes);
    json.key("messages").value(traffic.messages);
    json.key("waited").array(traffic.waited, [&](double seconds) { json.rounded(seconds); });
    json.key("sizes").value(traffic.sizes);
}

}  // namespace waitscope::report
