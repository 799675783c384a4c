#include "analysis/causes/explanation.h"

#include <algorithm>

namespace waitscope::analysis {
namespace {

uint32_t longest_wait(const Column<Wait>& waits, const SyncInterval& interval) {
    // Keeps many long intervals from taking quadratic time.
    constexpr uint32_t longest_look_back = 4096;
    const uint32_t first =
        interval.end_wait - std::min(interval.end_wait - interval.first_wait, longest_look_back);
    const auto longest =
        std::max_element(waits.cursor(first), waits.cursor(interval.end_wait),
                         [](const Wait& a, const Wait& b) { return a.duration < b.duration; });
    return static_cast<uint32_t>(longest.index());
}

class Explainer {
public:
    Explainer(const DelayTables& tables, const Locations& locations)
        : tables_(tables), locations_(locations), extra_work_(tables) {}

    Explanation explain(LocationId causer, uint32_t delay) {
        Explanation explanation{totals_of(causer, delay), {}};
        std::vector<Explanation::Part>& parts = explanation.parts;
        extra_work_.for_each(causer, delay, [&](CallPathId path, Ticks extra) {
            parts.push_back({path, 0, extra});
        });
        std::ranges::sort(parts, {}, &Explanation::Part::path);
        Ticks& outside = explanation.totals.outside;
        extra_work_.net_times(causer, tables_.delays.intervals[causer][delay])
            .drain([&](CallPathId path, Ticks spent) {
                const auto part =
                    std::ranges::lower_bound(parts, path, {}, &Explanation::Part::path);
                if (part != parts.end() && part->path == path) {
                    part->spent = spent;
                }
                outside -= std::min(outside, spent);
            });
        std::ranges::stable_sort(parts, std::greater(), &Explanation::Part::extra);
        return explanation;
    }

private:
    Explanation::Totals totals_of(LocationId causer, uint32_t delay) const {
        const SyncInterval& interval = tables_.delays.intervals[causer][delay];
        const DelayContent& content = tables_.delays.contents[causer][delay];
        const CallTable& calls = tables_.calls[causer];
        const Ticks until = calls[interval.calls.to].enter;
        const Ticks since =
            std::min(until, interval.calls.from == none<CallId>
                                ? locations_[causer].first_time
                                : calls[interval.calls.from].enter + interval.before_start);
        const auto waiting = static_cast<Ticks>(content.waiting);
        // Other locations are idle outside their regions.
        const bool works_throughout = tables_.partition.first_location_beside(causer) == causer &&
                                      tables_.partition.is_thread(causer);
        Explanation::Totals totals{
            since,        until,
            waiting,      works_throughout ? std::max<Ticks>(0, until - since - waiting) : 0,
            content.rate, tables_.delays.rows[causer][delay].since != Wait::Since::Section,
            std::nullopt, 0};
        if (2 * content.waiting > content.extra_and_waiting) {
            totals.next = {causer, longest_wait(tables_.waits[causer], interval)};
            totals.next_start = tables_.waits[causer][totals.next->index].start;
        }
        return totals;
    }

    const DelayTables& tables_;
    const Locations& locations_;
    ExtraWork extra_work_;
};

struct Question {
    size_t number;
    SyncPoint cause;
    WaitName wait;
};

std::vector<exchange::Batch> answer(const DelayTables& tables, Explainer& explainer,
                                    std::vector<exchange::Batch> questions) {
    std::vector<exchange::Batch> answers(questions.size());
    for (size_t asker = 0; asker < questions.size(); ++asker) {
        while (!questions[asker].exhausted()) {
            const auto question = questions[asker].take<Question>();
            const Explanation explanation = explainer.explain(
                question.cause.location, tables.delays.find(question.cause, question.wait));
            answers[asker].put(question.number);
            answers[asker].put(explanation.totals);
            answers[asker].put_list(explanation.parts);
        }
    }
    return answers;
}

}  // namespace

std::vector<Explanation> explain(const DelayTables& tables, const Locations& locations,
                                 std::span<const WaitName> waits) {
    const Partition& partition = tables.partition;
    exchange::Exchange& exchange = partition.exchange();
    Explainer explainer(tables, locations);
    std::vector<Explanation> explanations(waits.size());
    std::vector<exchange::Batch> questions(exchange.size());
    for (size_t number = 0; number < waits.size(); ++number) {
        const auto [waiter, index] = waits[number];
        const SyncPoint& cause = tables.waits[waiter][index].cause;
        if (partition.locations().contains(cause.location)) {
            explanations[number] =
                explainer.explain(cause.location, tables.delays.of_waits[waiter][index]);
        } else {
            questions[partition.owner_of(cause.location)].put(
                Question{number, cause, waits[number]});
        }
    }
    for (exchange::Batch& batch : exchange.all_to_all(
             answer(tables, explainer, exchange.all_to_all(std::move(questions))))) {
        while (!batch.exhausted()) {
            Explanation& explanation = explanations[batch.take<size_t>()];
            explanation.totals = batch.take<Explanation::Totals>();
            explanation.parts = batch.take_list<std::vector<Explanation::Part>>();
        }
    }
    return explanations;
}

}  // namespace waitscope::analysis
