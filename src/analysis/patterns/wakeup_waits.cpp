// A wait is caused by what its waker does meanwhile. But a pool's results pass through several
// threads that only wait themselves. So the wait is followed back through those, and goes to the
// one that works. Then a finding can name both ends of the chain.

#include "analysis/patterns/wakeup_waits.h"

#include "analysis/mail.h"

namespace waitscope::analysis {
namespace {

// A waker only passes a wait on if it has itself waited for this much of it.
constexpr double least_waiting = 0.8;
// Its own work afterwards is a part of its own from this share of the wait on.
constexpr double least_work = 0.05;

double share_of(Ticks part, Ticks whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<Ticks>(1, whole));
}

// The part of a wait that is still to be explained. The row is the suspect's.
struct Question {
    SyncPoint waiter;  // Each part has a point of its own, and earlier parts have earlier ones.
    uint32_t points_left;
    MetricId metric;
    LocalPoint suspect;
    Ticks from;
    Ticks until;  // When the suspect acted.
    Ticks tail;   // How long it took others to pass that on.
};

MetricId metric_of(const CallTable& calls, const Wakeup& wakeup) {
    if (calls.traits_of(wakeup.point).time_metric == "pthread_lock_api"_metric) {
        return "python_gil_wait"_metric;
    }
    return wakeup.is_of_lock ? "semaphore_contention"_metric : "wakeup_wait"_metric;
}

class Suspect {
public:
    Suspect(LocationId location, const CallTable& calls, const Column<Wakeup>& wakeups)
        : location_(location), calls_(calls), wakeups_(wakeups) {}

    void answer(const Question& question, bool may_pass_on, Outbox<Wait>& waits,
                Outbox<Question>& further) const {
        const Wakeup* own = may_pass_on ? wakeup_that_explains(question) : nullptr;
        if (own == nullptr) {
            waits.post(question.waiter.location, wait_from(question.from, question));
            return;
        }
        Question rest = question;
        rest.suspect = own->waker.point;
        rest.until = own->until;
        rest.tail += question.until - own->until;
        // A lock's holder that waits for something else is not what makes it a problem.
        rest.metric = "wakeup_wait"_metric;
        const Ticks resumed = std::min(calls_.at(own->point).leave, question.until);
        const bool has_worked =
            share_of(question.until - resumed, question.until - question.from) >= least_work;
        if (has_worked && question.points_left > 0) {
            waits.post(question.waiter.location, wait_from(resumed, question));
            rest.tail = resumed - own->until;
            --rest.waiter.point.order;
            --rest.points_left;
        }
        further.post(own->waker.location, rest);
    }

private:
    // The suspect's last, if it has done little but wait from the question's start until then.
    const Wakeup* wakeup_that_explains(const Question& question) const {
        const auto end = std::partition_point(
            wakeups_.begin(), wakeups_.end(),
            [&](const Wakeup& row) { return row.point.order < question.suspect.order; });
        auto first = std::partition_point(
            wakeups_.begin(), end, [&](const Wakeup& row) { return row.until <= question.from; });
        // The GIL is taken after nearly every wait, and is no link in a chain.
        auto last = end;
        while (last != first && metric_of(calls_, last[-1]) == "python_gil_wait"_metric) {
            --last;
        }
        if (last == first) {
            return nullptr;
        }
        const Wakeup& own = last[-1];
        const Ticks waited = own.waited_before + (own.until - own.from) - first->waited_before -
                             std::max<Ticks>(0, question.from - first->from);
        const bool is_explained = own.until <= question.until &&
                                  own.waker.location != question.waiter.location &&
                                  share_of(waited, own.until - question.from) >= least_waiting;
        return is_explained ? &own : nullptr;
    }

    // All that the suspect has done since its last call before `from` counts.
    Wait wait_from(Ticks from, const Question& question) const {
        const auto later = std::partition_point(
            calls_.synchronising.begin(), calls_.synchronising.cursor(raw(question.suspect.call)),
            [&](const Call& call) { return call.enter <= from; });
        return {
            .duration = question.until - from + question.tail,
            .point = question.waiter.point,
            .cause = {location_, question.suspect},
            .metric = question.metric,
            .since = Wait::Since::Section,
            .detail = raw(later.index() == 0 ? none<CallId> : id_at<CallId>(later.index() - 1))};
    }

    const LocationId location_;
    const CallTable& calls_;
    const Column<Wakeup>& wakeups_;
};

Table<Question> first_questions(const Partition& partition, const Scan& scan,
                                const Table<Wakeup>& wakeups) {
    constexpr uint32_t spare_points = WakeEvent::points - 1;
    return mail_from_locations<Question>(partition, [&](LocationId location, auto& outbox) {
        for (const Wakeup& row : wakeups[location]) {
            outbox.post(row.waker.location,
                        {{location, {row.point.call, row.point.order + spare_points}},
                         spare_points,
                         metric_of(scan.calls[location], row),
                         row.waker.point,
                         row.from,
                         row.until,
                         0});
        }
    });
}

}  // namespace

WaitTables find_wakeup_waits(const Partition& partition, const Scan& scan,
                             const Table<Wakeup>& wakeups) {
    constexpr int longest_chain = 12;
    Mail<Wait> waits(partition);
    Table<Question> questions = first_questions(partition, scan, wakeups);
    for (int link = 1; has_rows_anywhere(partition, questions); ++link) {
        questions =
            mail_from_locations<Question>(partition, [&](LocationId location, auto& further) {
                const Suspect suspect(location, scan.calls[location], wakeups[location]);
                Outbox<Wait> outbox(waits);
                for (const Question& question : questions[location]) {
                    const bool may_pass_on =
                        link < longest_chain && question.metric != "python_gil_wait"_metric;
                    suspect.answer(question, may_pass_on, outbox, further);
                }
                outbox.flush();
            });
    }
    WaitTables found(partition);
    found.waits = waits.deliver();
    return found;
}

// DDP starts several collectives in a step before it waits for the first. The ranks are in step
// only after the last of those, so that all these waits are measured from the step's start.
WaitTables find_gloo_waits(const Partition& partition, const Calls& calls,
                           const Table<GlooMember>& members) {
    constexpr uint32_t series = UINT32_MAX;
    WaitTables found(partition);
    partition.for_each_location([&](LocationId location) {
        for (const GlooMember& member : members[location]) {
            const Call& call = calls[location].at(member.point);
            if (member.ends_burst) {
                found.meetings[location].push_back({member.point,
                                                    {Partners::Kind::Kernels, series},
                                                    call.leave - call.enter - member.waited});
            }
            if (member.waited > 0) {
                found.waits[location].push_back({.duration = member.waited,
                                                 .point = member.point,
                                                 .cause = member.last,
                                                 .metric = "gloo_collective_wait"_metric,
                                                 .since = Wait::Since::Kernels,
                                                 .detail = series});
            }
        }
    });
    return found;
}

}  // namespace waitscope::analysis
