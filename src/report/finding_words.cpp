#include "report/finding_words.h"

#include <fmt/core.h>

#include <cctype>

#include "analysis/causes/delay_kind.h"
#include "analysis/region_traits.h"
#include "base/text.h"
#include "report/phrases.h"

namespace waitscope::report {
namespace {

using analysis::DelayKind;
using analysis::Finding;
using analysis::Result;
using Locations = std::vector<trace::LocationId>;

std::string capitalised(std::string text) {
    text[0] = static_cast<char>(std::toupper(text[0]));
    return text;
}

class Narrator {
public:
    explicit Narrator(const Result& result) : result_(result), all_time_(result.all_time()) {}

    FindingWords tell(const Finding& finding) const {
        FindingWords words{capitalised(headline(finding)),
                           "",
                           "",
                           because(finding) + basis_of(finding),
                           advice(finding),
                           gain(finding)};
        if (finding.metric != "omp_idle_threads"_metric) {
            const std::string elsewhere =
                finding.other_places > 0
                    ? ", and in " + counted(finding.other_places, "other place")
                    : "";
            words.waits_in =
                is_idle(finding.wait_path)
                    ? ""
                    : path_phrase(result_.profile, finding.wait_path, item_columns) + elsewhere;
            const std::string& title = result_.profile.metrics[finding.metric].title;
            words.pattern =
                result_.run.is_profile
                    ? title
                    : fmt::format("{}, {}", title,
                                  counted(std::max<uint64_t>(1, finding.instances), "time"));
        }
        return words;
    }

private:
    bool is_idle(profile::CallPathId path) const {
        return result_.profile.region_of(path).name == analysis::stream_idle_name;
    }

    bool are_streams(const Locations& locations) const {
        return !locations.empty() &&
               std::all_of(locations.begin(), locations.end(), [&](trace::LocationId location) {
                   return result_.profile.locations[location].kind == trace::LocationKind::Stream;
               });
    }

    std::string name_of_streams(const Locations& streams) const {
        const std::vector<uint32_t> ranks = result_.ranks_of(streams);
        if (ranks.size() > 1) {
            return "the devices of " + rank_ranges(ranks);
        }
        const profile::Location& first = result_.profile.locations[streams.front()];
        const bool is_one_device =
            std::all_of(streams.begin(), streams.end(), [&](trace::LocationId stream) {
                return result_.profile.locations[stream].device == first.device;
            });
        const bool has_device = is_one_device && first.device != none<trace::DeviceId>;
        return fmt::format("{}'s {}", rank_ranges(ranks),
                           has_device ? result_.profile.devices[first.device].title() : "device");
    }

    // Threads are named where they wait for each other.
    std::string name_of(const Locations& locations, bool as_threads) const {
        if (are_streams(locations)) {
            return name_of_streams(locations);
        }
        const std::vector<uint32_t> ranks = result_.ranks_of(locations);
        if (!as_threads || ranks.size() != 1) {
            return (as_threads ? "threads of " : "") + rank_ranges(ranks);
        }
        std::vector<uint32_t> threads;
        for (const trace::LocationId location : locations) {
            threads.push_back(result_.profile.locations[location].thread);
        }
        const std::string of_rank = result_.run.ranks > 1 ? " of " + rank_ranges(ranks) : "";
        return number_ranges("thread", threads) + of_rank;
    }

    static bool is_among_threads(const Finding& finding) {
        return analysis::is_among_threads(analysis::delay_kind_of(finding.metric));
    }

    bool is_one(const Locations& locations, bool as_threads) const {
        return (as_threads ? locations.size() : result_.ranks_of(locations).size()) == 1;
    }

    std::string object_of(const Finding& finding, const std::string& waiters,
                          const std::string& causers, bool alone) const {
        const bool is_on_device = are_streams(finding.waiters);
        const bool stays_in_rank =
            analysis::delay_kind_of(finding.metric) == DelayKind::Device &&
            finding.metric != "device_collective_wait"_metric &&
            result_.ranks_of(finding.waiters) == result_.ranks_of(finding.waited_for);
        if (stays_in_rank && is_on_device != are_streams(finding.waited_for)) {
            return fmt::format("{} {}{}", alone ? "its" : "their", is_on_device ? "host" : "device",
                               alone ? "" : "s");
        }
        if (stays_in_rank && is_on_device) {
            return "another stream";
        }
        return waiters == causers && !alone ? "each other" : causers;
    }

    std::string headline(const Finding& finding) const {
        const bool threads = is_among_threads(finding);
        const std::string waiters = name_of(finding.waiters, threads);
        const std::string causers = name_of(finding.waited_for, threads);
        const bool alone = is_one(finding.waiters, threads);
        const std::string share = percent_phrase(finding.seconds / all_time_) + " of all time";
        const std::string subject = fmt::format("{} wait{}", waiters, alone ? "s" : "");
        const std::string object = object_of(finding, waiters, causers, alone);
        if (finding.metric == "omp_idle_threads"_metric) {
            return fmt::format("{} idle{} {} ({}) in serial code", waiters, alone ? "s" : "",
                               duration_phrase(finding.seconds), share);
        }
        if (finding.waited_for.empty()) {
            return fmt::format("{} {} ({})", subject, duration_phrase(finding.seconds), share);
        }
        if (finding.chained_seconds < 0.05 * finding.seconds) {
            return fmt::format("{} {} ({}) for {}", subject, duration_phrase(finding.seconds),
                               share, object);
        }
        return fmt::format("{} {} for {}, and chains of waits add {} ({})", subject,
                           duration_phrase(finding.seconds - finding.chained_seconds), object,
                           duration_phrase(finding.chained_seconds), share);
    }

    std::string work_of(const analysis::Cause& cause) const {
        const profile::Profile& profile = result_.profile;
        const bool is_program = profile.paths[cause.path].parent == none<profile::CallPathId> &&
                                profile.region_of(cause.path).role == trace::RegionRole::Artificial;
        const std::string where = path_phrase(profile, cause.path, item_columns);
        if (is_idle(cause.path)) {
            return "the gaps between pieces of work";
        }
        if (cause.includes_callees) {
            return "functions under " + where;
        }
        return is_program ? where + "'s own code" : where;
    }

    std::string because(const Finding& finding) const {
        if (result_.run.is_profile && finding.metric == "omp_idle_threads"_metric) {
            return "the largest part of that code is " + work_of(*finding.cause);
        }
        if (result_.run.is_profile) {
            return finding.cause ? fmt::format("most delay costs of this kind are on {}, in {}",
                                               name_of(finding.cause->locations, false),
                                               work_of(*finding.cause))
                                 : "";
        }
        if (!finding.cause) {
            return "no extra work explains it; the two sides were out of step already";
        }
        const analysis::Cause& cause = *finding.cause;
        const bool threads = is_among_threads(finding);
        const std::string who = name_of(cause.locations, threads);
        const char* verb_ending = is_one(cause.locations, threads) ? "s" : "";
        const double direct = finding.seconds - finding.chained_seconds;
        if (finding.metric == "omp_idle_threads"_metric) {
            return fmt::format("the master thread alone spends {} in {}",
                               duration_phrase(cause.extra_seconds), work_of(cause));
        }
        if (analysis::delay_kind_of(finding.metric) == DelayKind::Thread) {
            return fmt::format("{} keep{} them waiting while in {}", who, verb_ending,
                               work_of(cause));
        }
        if (analysis::delay_kind_of(finding.metric) == DelayKind::Device &&
            finding.metric != "device_collective_wait"_metric) {
            return fmt::format("{} {} meanwhile in {}", who, *verb_ending != '\0' ? "is" : "are",
                               work_of(cause));
        }
        if (4 * cause.extra_seconds * static_cast<double>(finding.waiters.size()) < direct) {
            return fmt::format("now one, now another of them takes longer in {}", work_of(cause));
        }
        return fmt::format("{} spend{} {} longer in {}", who, verb_ending,
                           duration_phrase(cause.extra_seconds), work_of(cause));
    }

    std::string basis_of(const Finding& finding) const {
        if (!finding.cause) {
            return "";
        }
        const trace::Region& region = result_.profile.region_of(finding.cause->path);
        if (analysis::traits_of(region).nature == analysis::Nature::OffCpu &&
            !finding.cause->is_sampled) {
            return ", off the CPU";
        }
        return finding.cause->is_sampled ? " (by samples)" : "";
    }

    std::string advice(const Finding& finding) const {
        const profile::Advice& of_pattern = result_.profile.metrics[finding.metric].advice;
        const std::string alternative =
            (of_pattern.balancing.empty() ? "; or " : ", or ") + of_pattern.other;
        switch (finding.cure) {
        case analysis::Cure::FewerLaunches:
            return "making fewer and larger launches, or launching them as one graph";
        case analysis::Cure::UnloadRanks:
            return fmt::format("giving {} less of this work{}",
                               rank_ranges(result_.ranks_of(finding.cause->locations)),
                               alternative);
        case analysis::Cure::BalanceSteps:
            return "evening out this work in every step" + alternative;
        default:
            return of_pattern.text();
        }
    }

    // Balancing is no cure for a lock, or for what a rank and its own device do to each other.
    std::string gain(const Finding& finding) const {
        const DelayKind kind = analysis::delay_kind_of(finding.metric);
        if (!finding.cause || finding.cause->saving <= 0.001 * result_.run.seconds ||
            kind == DelayKind::Thread || (kind == DelayKind::Device && result_.run.devices < 2)) {
            return "";
        }
        return fmt::format("up to {} of run time, by balancing it",
                           duration_phrase(finding.cause->saving));
    }

    const Result& result_;
    double all_time_;
};

}  // namespace

FindingWords words_for(const Result& result, const Finding& finding) {
    return Narrator(result).tell(finding);
}

}  // namespace waitscope::report
