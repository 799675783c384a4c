#include "report/status.h"

#include <fmt/format.h>
#include <cmath>

#include "base/text.h"
#include "report/json.h"
#include "report/page.h"
#include "report/phrases.h"
#include "report/terminal.h"

namespace waitscope::report {
namespace {

using analysis::Activity;
using analysis::Life;
using analysis::StoppedThread;

std::string opening_of(const Status& status) {
    const analysis::Result& result = status.result;
    const std::string length = duration_phrase(result.run.seconds);
    std::string text = fmt::format("{}, {} {}.", size_of(result),
                                   status.is_running ? "running for" : "ended after", length);
    if (const std::optional<double> stood = result.standstill.seconds_without_progress;
        stood >= 1) {
        text += fmt::format(" Nothing {} progressed for {}.", status.is_running ? "has" : "had",
                            duration_phrase(*stood));
    }
    return text;
}

std::string pace_phrase(const Status& status, const Pace& pace) {
    std::string text =
        status.is_running ? "In the last " + duration_phrase(pace.seconds) : "In all";
    if (status.is_running && pace.processes < status.result.run.ranks) {
        text += fmt::format(", on {} of the processes", pace.processes);
    }
    text += ": ";
    if (pace.steps && pace.steps->seconds > 0) {
        const double each = pace.steps->seconds / static_cast<double>(pace.steps->count);
        const double rate = (each > 1 ? 60 : 1) / each;
        text += fmt::format("{} of {} each ({} a {}), and ", counted(pace.steps->count, "step"),
                            duration_phrase(each),
                            rate < 100 ? ratio_phrase(rate) : with_separators(std::llround(rate)),
                            each > 1 ? "minute" : "second");
    } else {
        text += "no regular steps, and ";
    }
    return text + fmt::format("parallel efficiency {:.0f}%.", 100 * pace.parallel_efficiency);
}

std::string ages_phrase(const std::map<std::string, double>& ages) {
    constexpr size_t most_hosts = 6;
    std::multimap<double, std::string, std::greater<>> oldest_first;
    for (const auto& [host, seconds] : ages) {
        oldest_first.emplace(seconds, host);
    }
    std::vector<std::string> parts;
    for (const auto& [seconds, host] : oldest_first) {
        if (parts.size() == most_hosts) {
            parts.push_back(fmt::format("{} at most {:.1f} s",
                                        counted(ages.size() - most_hosts, "other"), seconds));
            break;
        }
        parts.push_back(fmt::format("{} {:.1f} s", host, seconds));
    }
    return fmt::format("Age of the data: {}.", fmt::join(parts, ", "));
}

std::string_view name_of(const StoppedThread& thread) {
    if (thread.life != Life::Alive) {
        return thread.life == Life::Dead ? "dead" : "silent";
    }
    switch (thread.activity) {
    case Activity::Computing:
        return "computing";
    case Activity::Waiting:
    case Activity::OnDevice:
    case Activity::Polling:
        return "waiting";
    case Activity::Sleeping:
        return "sleeping";
    case Activity::Idle:
        return "idle";
    case Activity::Unrecorded:
        return "unrecorded";
    default:
        return "blocked";
    }
}

void write_thread(JsonWriter& json, const analysis::Standstill& standstill,
                  const StoppedThread& thread) {
    json.key("state").value(name_of(thread));
    json.key("stack").array(standstill.stacks[thread.stack],
                            [&](const analysis::StackFrame& frame) { json.value(frame.function); });
    json.key("blocked_seconds").value(thread.blocked_seconds);
    json.key("holds_up").value(thread.holds_up);
}

void write_locations(JsonWriter& json, const analysis::Result& result) {
    const analysis::Standstill& standstill = result.standstill;
    auto next = standstill.threads.begin();
    json.key("locations").array(result.profile.locations.ids(), [&](trace::LocationId id) {
        const profile::Location& location = result.profile.locations[id];
        if (location.kind != trace::LocationKind::Thread) {
            return;
        }
        json.new_line();
        json.object([&] {
            json.key("rank").value(location.rank);
            json.key("thread").value(location.thread);
            json.key("host").value(location.host);
            if (next != standstill.threads.end() && next->location == id) {
                write_thread(json, standstill, *next++);
                return;
            }
            json.key("state").value("ended");
            json.key("stack").value(std::vector<std::string>());
            json.key("blocked_seconds").value(0.0);
            json.key("holds_up")
                .value(location.thread == 0 &&
                       std::ranges::binary_search(standstill.awaited_in_vain, location.rank));
        });
    });
}

void write_pace(JsonWriter& json, const std::optional<Pace>& pace) {
    if (!pace) {
        json.value(nullptr);
        return;
    }
    json.object([&] {
        json.key("seconds").value(pace->seconds);
        json.key("parallel_efficiency").value(pace->parallel_efficiency);
        if (pace->steps && pace->steps->seconds > 0) {
            json.key("steps_per_second")
                .value(static_cast<double>(pace->steps->count) / pace->steps->seconds);
        } else {
            json.key("steps_per_second").value(nullptr);
        }
    });
}

}  // namespace

std::string describe(const Status& status, bool coloured) {
    Page page(coloured);
    if (status.is_empty) {
        page.paragraph("The command is running, and nothing has been recorded so far.");
        return page.text();
    }
    page.paragraph(opening_of(status));
    if (status.pace) {
        page.paragraph(pace_phrase(status, *status.pace));
    }
    for (const trace::Problem& problem : status.result.problems) {
        if (problem.kind == trace::ProblemKind::Deadlock) {
            page.blank_line();
            page.paragraph(problem.message(), Style::Bad);
        }
    }
    write_standstill(status.result, page);
    if (!status.ages.empty()) {
        page.blank_line();
        page.paragraph(ages_phrase(status.ages), Style::Faint);
    }
    return page.text();
}

void write_json(const Status& status, const Sink& sink) {
    JsonWriter json(sink);
    json.object([&] {
        json.key("format").value(1);
        json.key("running").value(status.is_running);
        json.key("seconds").value(status.result.run.seconds);
        write_pace(json.key("pace"), status.pace);
        json.key("hosts").array(status.ages, [&](const auto& host) {
            json.object([&] {
                json.key("name").value(host.first);
                json.key("age_seconds").value(host.second);
            });
        });
        write_locations(json, status.result);
        write_problems(json, status.result);
    });
    json.finish();
}

}  // namespace waitscope::report
