#include "analysis/clocks/pair_fit.h"

#include <algorithm>
#include <optional>

namespace waitscope::analysis {
namespace {

using Samples = std::vector<Sample>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double steepest_drift = 0.05;
constexpr double least_span_for_drift = 0.1;

// The offsets that a line of some slope may have.
struct Corridor {
    Corridor(const Evidence& evidence, double slope) {
        for (const Sample& sample : evidence.at_least) {
            low = std::max(low, sample.lead - slope * sample.time);
        }
        for (const Sample& sample : evidence.at_most) {
            high = std::min(high, sample.lead - slope * sample.time);
        }
    }

    double width() const { return high - low; }
    double nearest(double offset) const {
        return low > high ? (low + high) / 2 : std::clamp(offset, low, high);
    }

    double low = -infinity;
    double high = infinity;
};

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

// The line that keeps furthest from both sides. The samples are in order of time.
std::optional<PairFit> through_corridor(const Evidence& evidence, double span) {
    const Samples& upper = evidence.at_most;
    const Samples& lower = evidence.at_least;
    if (upper.empty() || lower.empty()) {
        return std::nullopt;
    }
    const auto width = [&](double slope) { return Corridor(evidence, slope).width(); };
    const double overlap = std::min(upper.back().time, lower.back().time) -
                           std::max(upper.front().time, lower.front().time);
    double low = -steepest_drift;
    double high = steepest_drift;
    for (int step = 0; step < 80 && overlap > least_span_for_drift * span; ++step) {
        const double third = (high - low) / 3;
        if (width(low + third) < width(high - third)) {
            low += third;
        } else {
            high -= third;
        }
    }
    const double best = (low + high) / 2;
    const double slope = width(best) - width(0) <= std::abs(width(best)) / 2 ? 0 : best;
    const Corridor corridor(evidence, slope);
    return PairFit{{(corridor.low + corridor.high) / 2, slope}, std::abs(corridor.width()) / 2};
}

// Theil and Sen's line, which a few late samples do not pull.
std::optional<PairFit> through_samples(const Samples& samples, double span) {
    if (samples.empty()) {
        return std::nullopt;
    }
    std::vector<double> values;
    for (const Sample& first : samples) {
        for (const Sample& second : samples) {
            if (second.time - first.time > least_span_for_drift * span) {
                values.push_back((second.lead - first.lead) / (second.time - first.time));
            }
        }
    }
    Line line{0, values.empty() ? 0 : std::clamp(median(values), -steepest_drift, steepest_drift)};
    const auto median_of = [&](const auto& value_of) {
        values.clear();
        std::transform(samples.begin(), samples.end(), std::back_inserter(values), value_of);
        return median(values);
    };
    line.offset =
        median_of([&](const Sample& sample) { return sample.lead - line.at(sample.time); });
    return PairFit{line, median_of([&](const Sample& sample) {
                       return sample.error + std::abs(sample.lead - line.at(sample.time));
                   })};
}

// With prompt receives both ways, the latencies cancel.
std::optional<PairFit> from_prompt_receives(const Evidence& evidence, double span, double latency) {
    const std::optional<PairFit> under = through_samples(evidence.just_under, span);
    const std::optional<PairFit> over = through_samples(evidence.just_over, span);
    if (under && over) {
        const Line mean{(under->lead.offset + over->lead.offset) / 2,
                        (under->lead.slope + over->lead.slope) / 2};
        const double time = evidence.just_under.front().time;
        return PairFit{mean, std::abs(under->lead.at(time) - mean.at(time)) +
                                 (under->error + over->error) / 2};
    }
    std::optional<PairFit> fit = under ? under : over;
    if (fit) {
        fit->lead.offset += under ? -latency : latency;
        fit->error += 10 * latency;
    }
    return fit;
}

bool may_be_no_lead(const Evidence& evidence, const PairFit& fit) {
    const auto is_within_error = [&](const Sample& sample) {
        return std::abs(fit.lead.at(sample.time)) <= fit.error;
    };
    const Corridor corridor(evidence, 0);
    return corridor.low <= 0 && 0 <= corridor.high &&
           std::all_of(evidence.at_most.begin(), evidence.at_most.end(), is_within_error) &&
           std::all_of(evidence.at_least.begin(), evidence.at_least.end(), is_within_error);
}

}  // namespace

// The middle of the corridor is right only if both sides have waited for each other at times. If
// one always waits, the corridor is as wide as its waits, and the other estimates do better.
PairFit fit_pair(const Evidence& evidence, double span, double latency) {
    PairFit best;
    for (const std::optional<PairFit>& fit :
         {through_corridor(evidence, span), through_samples(evidence.about, span),
          from_prompt_receives(evidence, span, latency)}) {
        best = fit && fit->error < best.error ? *fit : best;
    }
    best.lead.offset = Corridor(evidence, best.lead.slope).nearest(best.lead.offset);
    if (may_be_no_lead(evidence, best)) {
        best.lead = {};
    }
    return best;
}

}  // namespace waitscope::analysis
