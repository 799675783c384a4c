// What follows the word "because".

#include <fmt/core.h>

#include "analysis/region_traits.h"
#include "base/text.h"
#include "report/phrases.h"
#include "report/words/sentences.h"

namespace waitscope::report {
namespace {

using analysis::Finding;
using analysis::FindingKind;

// "in solve <- step (by samples)", or a lead to the list of contributions.
std::string in_the_cause(const Subject& subject, const analysis::Cause& cause) {
    const profile::Profile& profile = subject.result.profile;
    const bool is_blocked =
        analysis::traits_of(profile.region_of(cause.path)).time_metric == "blocked"_metric;
    const std::string basis = cause.is_sampled && !is_blocked ? " (by samples)" : "";
    if (!subject.has_one_function()) {
        return "in several functions" + basis;
    }
    return "in " + cause_phrase(profile, subject.finding) +
           (is_blocked ? ", blocked as by I/O" : basis);
}

// A surplus that is far larger than the waits is mostly made up for by other work.
std::string uneven_work(const Subject& subject, const analysis::Cause& cause) {
    const Party& causers = subject.parties.causers;
    const std::string where = in_the_cause(subject, cause);
    if (cause.is_everywhere && cause.ratio > 1) {
        return fmt::format("{} {} more of nearly everything: {} times as much", causers.name,
                           causers.either("does", "do"), ratio_phrase(cause.ratio));
    }
    if (cause.extra_seconds <= 0 ||
        (cause.extra_seconds > 3 * subject.finding.seconds && !subject.finding.obstacle)) {
        return fmt::format("{} {} late from work {}", causers.name, causers.either("is", "are"),
                           where);
    }
    const std::string ratio =
        cause.ratio > 1 ? fmt::format(", {} times as long", ratio_phrase(cause.ratio)) : "";
    return fmt::format("{} {} longer {}{}", causers.does("spend"),
                       duration_phrase(cause.extra_seconds), where, ratio);
}

std::string serial_work(const Subject& subject, const analysis::Cause& cause) {
    const Party& causers = subject.parties.causers;
    const std::string where = in_the_cause(subject, cause);
    if (subject.finding.metric == "omp_idle_threads"_metric) {
        return fmt::format("the master thread alone spends {} {}",
                           duration_phrase(cause.extra_seconds), where);
    }
    if (cause.extra_seconds > 3 * subject.finding.seconds && !subject.finding.obstacle) {
        return fmt::format("{} alone works {}", causers.name, where);
    }
    return fmt::format("{} alone spends {} {}", causers.name, duration_phrase(cause.extra_seconds),
                       where);
}

std::string transfers(const Subject& subject, const analysis::Cause& cause) {
    const std::optional<analysis::Traffic>& traffic = subject.finding.traffic;
    if (!traffic || traffic->calls == 0) {
        return fmt::format("no work explains it: the time goes into {}, {}", subject.library(),
                           in_the_cause(subject, cause));
    }
    const bool has_messages = traffic->messages > 0;
    const double count = has_messages ? traffic->messages : traffic->calls;
    const std::string size =
        traffic->bytes >= count ? " of " + bytes_phrase(traffic->bytes / count) : "";
    const std::string what =
        has_messages ? "message"
                     : short_name(subject.result.profile.region_of(cause.path).name) + " call";
    std::string text =
        fmt::format("{}{} take{} {}{}, beyond any wait for a late partner",
                    counted(static_cast<uint64_t>(count), what), size, count == 1 ? "s" : "",
                    duration_phrase(traffic->seconds / count), count == 1 ? "" : " each");
    if (5 * subject.finding.chained_seconds >= subject.finding.seconds) {
        text += fmt::format("; {} are the waits and idle threads that follow",
                            duration_phrase(subject.finding.chained_seconds));
    }
    return subject.result.run.shows_lost_cpu
               ? text
               : text + "; a lack of cores would look the same in this trace";
}

std::string lack_of_cores(const Subject& subject) {
    using Reason = analysis::Contention::Reason;
    const std::optional<analysis::Contention>& found = subject.finding.contention;
    if (!found || found->reason == Reason::Unknown) {
        return "threads were ready to run, and had no core";
    }
    const std::string cores = number_ranges("core", found->cores);
    const std::string threads =
        fmt::format("{} of {}", counted(found->threads, "thread"), rank_ranges(found->ranks));
    if (found->reason == Reason::Pinning) {
        return fmt::format("{} may run only on {} of {}, which has {}", threads, cores, found->host,
                           found->host_cores);
    }
    if (found->reason == Reason::Oversubscription) {
        return fmt::format("{} share the {} of {}", threads, counted(found->host_cores, "core"),
                           found->host);
    }
    return fmt::format(
        "other processes, or a CPU quota, take time from {} of {}; the run itself has enough cores",
        cores, found->host);
}

std::string of_profile(const Subject& subject, const analysis::Cause& cause) {
    const std::string work = cause_phrase(subject.result.profile, subject.finding);
    if (subject.finding.metric == "omp_idle_threads"_metric) {
        return "the largest part of that code is " + work;
    }
    return fmt::format("most delay costs of this kind, in the whole run, are on {}, in {}",
                       rank_ranges(subject.result.ranks_of(cause.locations)), work);
}

std::string reason_by_kind(const Subject& subject, const analysis::Cause& cause) {
    const Finding& finding = subject.finding;
    const Party& causers = subject.parties.causers;
    const std::string where = in_the_cause(subject, cause);
    switch (finding.kind) {
    case FindingKind::Imbalance:
        if (subject.is_of_wakeups()) {
            return "some run out of tasks while others are still " + where;
        }
        return subject.parties.are_same ? "some of them take longer " + where
                                        : uneven_work(subject, cause);
    case FindingKind::MovingImbalance:
        return "now one, now another of them takes longer " + where;
    case FindingKind::SerialSection:
        return serial_work(subject, cause);
    case FindingKind::Pipeline:
        return fmt::format("their work is even, but forms a pipeline about {:.0f} deep, {}",
                           std::max(2.0, finding.pipeline_depth), where);
    case FindingKind::Dependency:
        if (subject.is_of_wakeups()) {
            return fmt::format("{} {} meanwhile {}", causers.name, causers.either("is", "are"),
                               where);
        }
        return fmt::format(
            "{} none of the work {}, and only {} for its results",
            subject.parties.waiters.name + subject.parties.waiters.either(" does", " do"), where,
            subject.parties.waiters.either("waits", "wait"));
    case FindingKind::Unexplained:
        return fmt::format("{} meanwhile {}; what it waits for cannot be seen",
                           causers.does("poll"), where);
    case FindingKind::Transfer:
        return transfers(subject, cause);
    case FindingKind::Runtime:
        return "no work explains it: the time goes into the runtime, " + where;
    case FindingKind::CpuContention:
        return lack_of_cores(subject);
    case FindingKind::Lock:
        return "the thread or rank that holds it is meanwhile " + where;
    default:
        return fmt::format("{} {} meanwhile {}", causers.name, causers.either("is", "are"), where);
    }
}

}  // namespace

std::string reason_for(const Subject& subject) {
    const std::optional<analysis::Cause>& cause = subject.finding.cause;
    if (subject.result.run.is_profile) {
        return cause ? of_profile(subject, *cause) : "";
    }
    if (cause && subject.may_follow_from_lost_cpu()) {
        return "a partner probably had no core meanwhile, as finding 1 shows; the time is " +
               in_the_cause(subject, *cause);
    }
    return cause ? reason_by_kind(subject, *cause)
                 : "no extra work explains it; the two sides were out of step already";
}

}  // namespace waitscope::report
