#include "check/check.h"

#include "analysis/analyze.h"
#include "check/rules.h"

namespace waitscope::check {
namespace {

using trace::ProblemKind;

// Whatever needs the locations side by side is the analysis's to find. A trace that is known to be
// incomplete may lack any partner.
void check_matching(const otf2::ArchiveReader& archive, bool is_complete, Verdict& verdict) {
    const Severity lack = is_complete ? Severity::Violation : Severity::Warning;
    const analysis::Options as_recorded{analysis::Patterns::Scalasca,
                                        analysis::ClockCorrection::Off};
    for (const trace::Problem& problem : analysis::analyze(archive, as_recorded).problems) {
        const auto add = [&](Severity severity, std::string_view rule) {
            verdict.add(
                severity, rule, [&] { return problem.example; }, problem.count);
        };
        switch (problem.kind) {
        case ProblemKind::UnmatchedSend:
            add(Severity::Warning, "a send should have a receive with its communicator and tag");
            break;
        case ProblemKind::UnmatchedReceive:
            add(lack, "every receive needs a send with its communicator and tag");
            break;
        case ProblemKind::UnmatchedCollective:
            add(lack, "all members must record the same collective operations, in the same order");
            break;
        case ProblemKind::IncompleteReceive:
            add(Severity::Warning, "a posted receive should be completed or cancelled");
            break;
        case ProblemKind::ClockViolation:
            add(Severity::Warning,
                "nothing should be received before it is sent; the clocks disagree");
            break;
        case ProblemKind::DataLoss:
            add(Severity::Warning, "the recording should have no gaps");
            break;
        case ProblemKind::UnrecordedChild:
            add(Severity::Warning, "child processes should be recorded");
            break;
        case ProblemKind::UnknownRequest:
            add(Severity::Warning, "a request that is completed should have been begun");
            break;
        case ProblemKind::StrayFile:
            add(Severity::Warning, "an event file should belong to a location");
            break;
        default:
            break;
        }
    }
}

bool claims_all_messages(const otf2::ArchiveReader& archive) {
    const auto& properties = archive.definitions().properties;
    const auto claim = properties.find("OTF2::MPI_COMMUNICATION_COMPLETE");
    return (claim == properties.end() || claim->second != "false") &&
           archive.problems().count(ProblemKind::DataLoss) == 0;
}

}  // namespace

Verdict check(const otf2::ArchiveReader& archive) {
    Verdict verdict;
    check_definitions(archive.raw_definitions(), verdict);
    check_devices(archive.raw_definitions(), verdict);
    const EventSummary summary = check_events(archive, verdict);
    if (summary.events > 0) {
        check_matching(archive, summary.is_complete && claims_all_messages(archive), verdict);
    } else {
        verdict.add(Severity::Warning, "a trace should have events",
                    [] { return "no location has any"; });
    }
    return verdict;
}

}  // namespace waitscope::check
