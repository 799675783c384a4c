#include "report/scaling.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/page.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::RunSize;
using analysis::Scaling;
using analysis::ScalingLimit;
using analysis::ScalingStudy;

std::string whole_percent(double fraction) {
    return fmt::format("{:.0f}%", 100 * fraction);
}

std::string size_name(const RunSize& size) {
    return size.threads == size.ranks ? counted(size.ranks, "rank")
                                      : counted(size.threads, "thread");
}

// The last column is left as it is if `ends_in_text`.
std::string aligned(const TextTable& table, bool ends_in_text) {
    std::vector<size_t> widths(table.front().size());
    for (const std::vector<std::string>& row : table) {
        for (size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    widths.back() = ends_in_text ? 1 : widths.back();
    std::string text;
    for (const std::vector<std::string>& row : table) {
        for (size_t column = 0; column < row.size(); ++column) {
            text += fmt::format("{}{:>{}}", column == 0 ? "" : "  ", printable(row[column]),
                                widths[column]);
        }
        text += '\n';
    }
    return text;
}

void write_size(JsonWriter& json, const RunSize& size) {
    json.new_line();
    json.object([&] {
        json.key("ranks").value(size.ranks);
        json.key("threads").value(size.threads);
        json.key("repeats").value(size.repeats);
        json.key("seconds").value(size.seconds);
        json.key("least_seconds").value(size.least_seconds);
        json.key("most_seconds").value(size.most_seconds);
        json.key("speedup").value(size.speedup);
        json.key("efficiency").value(size.efficiency);
        json.key("parallel_efficiency").value(size.factors.parallel);
        json.key("load_balance").value(size.factors.load_balance);
        json.key("communication").value(size.factors.communication);
        json.key("computational_scalability").value(size.computational_scalability);
    });
}

}  // namespace

TextTable table_of_sizes(const ScalingStudy& study) {
    TextTable table{
        {"ranks", "threads", "time", "speed-up", "efficiency", "balance", "comm.", "compute"}};
    for (const RunSize& size : study.sizes) {
        const double spread = (size.most_seconds - size.least_seconds) / 2 / size.seconds;
        table.push_back({std::to_string(size.ranks), std::to_string(size.threads),
                         duration_phrase(size.seconds) +
                             (size.repeats > 1 ? " +-" + percent_phrase(spread) : ""),
                         fmt::format("{:.2f}", size.speedup), whole_percent(size.efficiency),
                         whole_percent(size.factors.load_balance),
                         whole_percent(size.factors.communication),
                         whole_percent(size.computational_scalability)});
    }
    return table;
}

TextTable table_of_limits(const ScalingStudy& study) {
    constexpr size_t most_limits = 8;
    constexpr size_t room_for_path = 50;
    TextTable table{
        {"lost", size_name(study.sizes.front()), size_name(study.sizes.back()), "call path"}};
    for (const ScalingLimit& limit : study.limits) {
        if (table.size() <= most_limits &&
            limit.lost_seconds >= 0.005 * study.sizes.back().seconds) {
            table.push_back({duration_phrase(limit.lost_seconds),
                             duration_phrase(limit.seconds.front()),
                             duration_phrase(limit.seconds.back()),
                             path_phrase(study.paths, limit.path, room_for_path)});
        }
    }
    return table;
}

std::string headline_of(const ScalingStudy& study) {
    const RunSize& largest = study.sizes.back();
    return fmt::format("{} scaling from {} to {}: the run takes {}, and would ideally take {}.",
                       study.scaling == Scaling::Strong ? "Strong" : "Weak",
                       size_name(study.sizes.front()), size_name(largest),
                       duration_phrase(largest.seconds), duration_phrase(largest.ideal_seconds));
}

std::string heading_of_limits(const ScalingStudy& study) {
    if (table_of_limits(study).size() == 1) {
        return "No call path loses 0.5% of the run against ideal scaling.";
    }
    return study.has_critical_path
               ? "What loses most against ideal scaling, in time on the critical path:"
               : "What loses most against ideal scaling, in time on the slowest thread, since an "
                 "input has no critical path:";
}

std::string describe(const ScalingStudy& study, bool coloured) {
    Page headline(coloured);
    headline.paragraph(headline_of(study), Style::Strong);
    Page heading(coloured);
    heading.paragraph(heading_of_limits(study), Style::Strong);
    const TextTable limits = table_of_limits(study);
    return fmt::format("{}\n{}\n{}{}", headline.text(), aligned(table_of_sizes(study), false),
                       heading.text(), limits.size() > 1 ? aligned(limits, true) : "");
}

void write_json(const ScalingStudy& study, const Sink& sink) {
    JsonWriter json(sink);
    json.object([&] {
        json.key("format").value(1);
        json.key("weak").value(study.scaling == Scaling::Weak);
        json.key("by_critical_path").value(study.has_critical_path);
        json.key("runs").array(study.sizes, [&](const RunSize& size) { write_size(json, size); });
        json.key("limits").array(study.limits, [&](const ScalingLimit& limit) {
            json.new_line();
            json.object([&] {
                json.key("callpath").value(study.paths.names_of(limit.path));
                json.key("lost_seconds").value(limit.lost_seconds);
                json.key("seconds").value(limit.seconds);
            });
        });
    });
    json.finish();
}

}  // namespace waitscope::report
