#include "report/what_if.h"

#include <fmt/core.h>

#include <cmath>

#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {

std::string verdict_on(const RunTimes& times) {
    const double gain = times.before - times.after;
    const double share = times.before > 0 ? std::abs(gain) / times.before : 0;
    const std::string change =
        share < 0.0005 ? "no change"
                       : fmt::format("a {} of {} ({})", gain > 0 ? "gain" : "loss",
                                     duration_phrase(std::abs(gain)), percent_phrase(share));
    return fmt::format("Recorded {:.4g} s, replayed {:.4g} s: {}.", times.before, times.after,
                       change);
}

std::string describe(const RunTimes& times, bool coloured) {
    Page page(coloured);
    page.paragraph(verdict_on(times), Style::Strong);
    page.paragraph(limits_of_a_replay, Style::Faint);
    return page.text();
}

void write_json(const RunTimes& times, const Sink& sink) {
    constexpr int what_if_format = 1;
    JsonWriter json(sink);
    json.object([&] {
        json.key("format").value(what_if_format);
        json.key("before").object([&] { json.key("seconds").value(times.before); });
        json.key("after").object([&] { json.key("seconds").value(times.after); });
    });
    json.finish();
}

}  // namespace waitscope::report
