// The page of a scaling study. It has no script, and its plots are SVG.

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "report/phrases.h"
#include "report/scaling.h"

namespace waitscope::report {
namespace {

using analysis::RunSize;
using analysis::ScalingStudy;

constexpr std::string_view head = R"(<!doctype html>
<!-- waitscope scaling study, format 1 -->
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Scaling study</title>
<style>
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif; }
body { max-width: 1340px; margin: 24px auto; padding: 0 16px; }
h1 { font-size: 19px; } h2 { font-size: 15px; }
.plots { display: flex; flex-wrap: wrap; gap: 8px 24px; }
figure { width: 420px; margin: 0; } figcaption { font-weight: 600; }
svg { font-size: 12px; fill: currentColor; } svg line { stroke: #8884; }
polyline { fill: none; stroke: currentColor; stroke-width: 2; } .ideal polyline { stroke-dasharray: 4 4; }
ul { margin: 0; padding: 0 0 0 50px; list-style: none; font-size: 13px; overflow-wrap: anywhere; }
table { border-collapse: collapse; } td, th { padding: 3px 12px; text-align: right; border-bottom: 1px solid #8884; }
.paths :is(td, th):last-child { text-align: left; }
</style>
)";

std::string escaped(std::string_view text) {
    std::string result;
    for (const char letter : printable(text)) {
        result += contains("&<>\"", {&letter, 1}) ? fmt::format("&#{};", int{letter})
                                                  : std::string(1, letter);
    }
    return result;
}

struct Series {
    std::string name;
    std::vector<double> values;  // One for each size.
    bool is_ideal = false;
    std::vector<std::pair<double, double>> spreads{};
};

// The threads are on a logarithmic axis, since sizes mostly double.
class Plot {
public:
    Plot(const ScalingStudy& study, std::vector<Series> series, std::string (*label)(double))
        : sizes_(study.sizes), series_(std::move(series)), label_(label) {
        double most = 0;
        for (const Series& each : series_) {
            for (size_t size = 0; size < sizes_.size(); ++size) {
                most = std::max({most, each.values[size],
                                 each.spreads.empty() ? 0 : each.spreads[size].second});
            }
        }
        const double unit = most > 0 ? std::pow(10, std::floor(std::log10(most / lines))) : 1;
        top_ = lines * unit * std::max(1.0, std::ceil(2 * most / lines / unit) / 2);
    }

    std::string html(std::string_view title) const {
        constexpr const char* colours[] = {"#0f86d1", "#d55e00", "#009e73", "#cc79a7", "#b8860b"};
        std::string svg = axes();
        std::string legend;
        for (size_t index = 0; index < series_.size(); ++index) {
            const Series& each = series_[index];
            const char* colour = each.is_ideal ? "#888" : colours[index % std::size(colours)];
            svg += fmt::format(R"(<g color="{}" class="{}">{}</g>)", colour,
                               each.is_ideal ? "ideal" : "", curve(each));
            legend += fmt::format(R"(<li><span style="color:{}">&#9679;</span> {})", colour,
                                  escaped(each.name));
        }
        return fmt::format(
            R"(<figure><figcaption>{0}</figcaption><svg role="img" aria-label="{0}" viewBox="0 0 420 260">{1}</svg><ul>{2}</ul></figure>)",
            title, svg, legend);
    }

private:
    static constexpr int lines = 4;

    double x_of(size_t size) const {
        const double width = std::log2(sizes_.back().ideal_speedup);
        const double share =
            width > 0 ? std::log2(sizes_[size].ideal_speedup) / width
                      : static_cast<double>(size) / static_cast<double>(sizes_.size() - 1);
        return 66 + 330 * share;
    }

    double y_of(double value) const { return 220 - 205 * value / top_; }

    std::string axes() const {
        std::string svg = R"(<text x="231" y="256" text-anchor="middle">threads</text>)";
        for (int line = 0; line <= lines; ++line) {
            const double value = top_ * line / lines;
            svg += fmt::format(
                R"(<line x1="56" x2="406" y1="{0:.1f}" y2="{0:.1f}"/><text x="50" y="{1:.1f}" text-anchor="end">{2}</text>)",
                y_of(value), y_of(value) + 4, label_(value));
        }
        for (size_t size = 0; size < sizes_.size(); ++size) {
            svg += fmt::format(R"(<text x="{:.1f}" y="238" text-anchor="middle">{}</text>)",
                               x_of(size), sizes_[size].threads);
        }
        return svg;
    }

    std::string curve(const Series& series) const {
        std::string points;
        std::string marks;
        for (size_t size = 0; size < sizes_.size(); ++size) {
            const double x = x_of(size);
            points += fmt::format("{:.1f},{:.1f} ", x, y_of(series.values[size]));
            marks +=
                fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}</title></circle>)",
                            x, y_of(series.values[size]), label_(series.values[size]));
            if (!series.spreads.empty()) {
                marks += fmt::format(R"(<polyline points="{0:.1f},{1:.1f} {0:.1f},{2:.1f}"/>)", x,
                                     y_of(series.spreads[size].first),
                                     y_of(series.spreads[size].second));
            }
        }
        return fmt::format(R"(<polyline points="{}"/>{})", points, marks);
    }

    const std::vector<RunSize>& sizes_;
    std::vector<Series> series_;
    std::string (*label_)(double);
    double top_;
};

template <class Figure>
Series series_of(const ScalingStudy& study, std::string name, Figure figure,
                 bool is_ideal = false) {
    Series series{std::move(name), {}, is_ideal};
    for (const RunSize& size : study.sizes) {
        series.values.push_back(std::invoke(figure, size));
    }
    return series;
}

std::string plot_of_speedup(const ScalingStudy& study) {
    Series measured =
        series_of(study, "measured, from the slowest run to the fastest", &RunSize::speedup);
    for (const RunSize& size : study.sizes) {
        measured.spreads.emplace_back(size.speedup * size.seconds / size.most_seconds,
                                      size.speedup * size.seconds / size.least_seconds);
    }
    return Plot(study, {measured, series_of(study, "ideal", &RunSize::ideal_speedup, true)},
                [](double value) { return fmt::format("{:.4g}", value); })
        .html("Speed-up");
}

std::string plot_of_factors(const ScalingStudy& study) {
    return Plot(
               study,
               {series_of(study, "efficiency of the scaling", &RunSize::efficiency),
                series_of(study, "load balance",
                          [](const RunSize& size) { return size.factors.load_balance; }),
                series_of(study, "communication",
                          [](const RunSize& size) { return size.factors.communication; }),
                series_of(study, "computational scalability", &RunSize::computational_scalability)},
               [](double value) { return fmt::format("{:.0f}%", 100 * value); })
        .html("Efficiencies");
}

std::string plot_of_limits(const ScalingStudy& study) {
    constexpr size_t most_curves = 5;
    std::vector<Series> series;
    for (size_t index = 0; index < std::min(most_curves, table_of_limits(study).size() - 1);
         ++index) {
        series.push_back({path_phrase(study.paths, study.limits[index].path, item_columns),
                          study.limits[index].seconds});
    }
    return series.empty()
               ? ""
               : Plot(study, series, duration_phrase).html("Time of the call paths that lose most");
}

std::string table_html(const TextTable& table, std::string_view kind) {
    std::string html = fmt::format(R"(<table class="{}">)", kind);
    for (const std::vector<std::string>& row : table) {
        html += "<tr>";
        for (const std::string& cell : row) {
            html += (&row == table.data() ? "<th>" : "<td>") + escaped(cell);
        }
    }
    return table.size() > 1 ? html + "</table>" : "";
}

}  // namespace

void write_html(const ScalingStudy& study, const Sink& sink) {
    sink(head);
    sink(
        fmt::format("<h1>{}</h1>\n<div class=\"plots\">{}\n{}\n{}</div>\n<h2>The "
                    "runs</h2>{}\n<h2>{}</h2>{}\n</html>\n",
                    headline_of(study), plot_of_speedup(study), plot_of_factors(study),
                    plot_of_limits(study), table_html(table_of_sizes(study), "sizes"),
                    heading_of_limits(study), table_html(table_of_limits(study), "paths")));
}

}  // namespace waitscope::report
