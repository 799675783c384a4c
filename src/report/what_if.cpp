#include "report/what_if.h"

#include <fmt/core.h>

#include <cmath>

#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {

std::string describe(const RunTimes& times, bool coloured) {
    const double gain = times.before - times.after;
    const double share = times.before > 0 ? std::abs(gain) / times.before : 0;
    const std::string verdict =
        share < 0.0005 ? "no change"
                       : fmt::format("a {} of {} ({})", gain > 0 ? "gain" : "loss",
                                     duration_phrase(std::abs(gain)), percent_phrase(share));
    Page page(coloured);
    page.paragraph(fmt::format("Recorded {:.4g} s, replayed {:.4g} s: {}.", times.before,
                               times.after, verdict),
                   Style::Strong);
    page.paragraph(
        "The replay holds fixed which receive gets which message, the order in which threads get "
        "each "
        "lock, where tasks run, and the speed of all other work.",
        Style::Faint);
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
