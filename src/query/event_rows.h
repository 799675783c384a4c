#pragma once

#include "query/source.h"

// What several tables need to know of each other's rows.
namespace waitscope::query {

// Calls visit(receiver, receive, sender, send) in the order of the rows of `messages`.
template <class Visit>
void for_each_message(const Source& source, Visit&& visit) {
    const analysis::PointToPoint& records = source.states().scan.point_to_point;
    for (const trace::LocationId receiver : source.locations()) {
        const analysis::CallTable& calls = source.calls()[receiver];
        auto receive = records.receives[receiver].begin();
        for (const analysis::SendRef send : source.states().messages.sends_of_receives[receiver]) {
            if (send.is_known()) {
                const analysis::Send& sent = records.sends[send.sender][send.index];
                // A window takes a message if either end lies in it.
                if (!calls.is_left_out(receive->completion.call) ||
                    !source.calls()[sent.completion.location].is_left_out(
                        sent.completion.point.call)) {
                    visit(receiver, *receive, send.sender, sent);
                }
            }
            ++receive;
        }
    }
}

// None outside the steps.
inline std::optional<size_t> step_at(const Source& source, trace::Ticks time) {
    const store::Column<analysis::StepSpan>& steps = source.analysis().tables().steps;
    const auto step =
        std::partition_point(steps.begin(), steps.end(),
                             [&](const analysis::StepSpan& span) { return span.end <= time; });
    return step != steps.end() && step->start <= time ? std::optional(step.index()) : std::nullopt;
}

}  // namespace waitscope::query
