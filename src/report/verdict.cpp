#include "report/verdict.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/page.h"

namespace waitscope::report {

namespace {

using check::Severity;

void write_breach(Page& page, const check::Breach& breach) {
    const bool is_violation = breach.severity == Severity::Violation;
    page.paragraph(breach.rule, Style::Plain, is_violation ? "violation: " : "warning: ",
                   is_violation ? Style::Bad : Style::Strong);
    for (const std::string& place : breach.places) {
        page.paragraph(place, Style::Plain, "    ");
    }
    if (breach.count > breach.places.size()) {
        page.paragraph(counted(breach.count, "time") + " in all", Style::Faint, "    ");
    }
}

}  // namespace

std::string describe(const check::Verdict& verdict, const std::string& trace, bool coloured) {
    Page page(coloured);
    for (const Severity severity : {Severity::Violation, Severity::Warning}) {
        for (const check::Breach& breach : verdict.breaches()) {
            if (breach.severity == severity) {
                write_breach(page, breach);
            }
        }
    }
    if (const uint64_t violations = verdict.count(Severity::Violation); violations > 0) {
        page.paragraph(fmt::format("{} is invalid: {}", trace, counted(violations, "violation")),
                       Style::Bad);
    } else if (const uint64_t warnings = verdict.count(Severity::Warning); warnings > 0) {
        page.paragraph(fmt::format("{} is valid, but incomplete or imprecise: {}", trace,
                                   counted(warnings, "warning")));
    } else {
        page.paragraph(fmt::format("{} is valid and complete", trace), Style::Good);
    }
    return page.text();
}

}  // namespace waitscope::report
