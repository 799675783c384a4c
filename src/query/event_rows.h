#pragma once

#include "query/source.h"

// What several tables need to know of each other's rows.
namespace waitscope::query {

// A message, by its receive. Rows are kept this small since a trace has millions, and new pages are
// dear.
struct MessageRef {
    const analysis::Receive& receive(const Source& source) const {
        return source.states().scan.point_to_point.receives[receiver][index];
    }
    analysis::SendRef send_ref(const Source& source) const {
        return source.states().messages.sends_of_receives[receiver][index];
    }
    const analysis::Send& send(const Source& source) const {
        const analysis::SendRef ref = send_ref(source);
        return source.states().scan.point_to_point.sends[ref.sender][ref.index];
    }

    trace::LocationId receiver;
    uint32_t index;
};

// In the order of the rows of `messages`. A window takes a message if either end lies in it.
template <class Visit>
void for_each_message(const Source& source, Visit&& visit) {
    for (const trace::LocationId receiver : source.locations()) {
        const analysis::CallTable& calls = source.calls()[receiver];
        const auto is_left_out = [&](MessageRef message) {
            const analysis::SyncPoint& sent = message.send(source).completion;
            return calls.is_left_out(message.receive(source).completion.call) &&
                   source.calls()[sent.location].is_left_out(sent.point.call);
        };
        MessageRef message{receiver, 0};
        for (const analysis::SendRef send : source.states().messages.sends_of_receives[receiver]) {
            if (send.is_known() && !(calls.clip.is_set() && is_left_out(message))) {
                visit(message);
            }
            ++message.index;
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
