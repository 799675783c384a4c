#include <gmock/gmock.h>

#include "support/test_trace.h"

namespace waitscope::test {
namespace {

using namespace trace;
using testing::ElementsAre;

const std::string parallel = "!$omp parallel";
const std::string barrier = "!$omp implicit barrier";
constexpr Paradigm omp = Paradigm::OpenMp;

Lane& begin(Lane& lane, uint64_t time, CommRef team) {
    return lane.at(time, ThreadTeamBegin{team}).enter(time, parallel);
}

Lane& end(Lane& lane, uint64_t from, uint64_t to, CommRef team) {
    return lane.call(barrier, from, to).leave(to, parallel).at(to, ThreadTeamEnd{team});
}

TEST(OpenMp, TeamsOfAnySizeWaitAtBarriersAndIdleOutside) {
    TestTrace t(1, 3);
    const CommRef all = t.team({0, 1, 2});
    const CommRef two = t.team({0, 1});
    t[0].enter(0, "main").at(10, ThreadFork{omp, 3});
    end(begin(t[0], 11, all), 20, 40, all).at(42, ThreadJoin{omp}).at(50, ThreadFork{omp, 2});
    end(begin(t[0], 50, two).call("loop", 50, 70), 70, 70, two)
        .at(70, ThreadJoin{omp})
        .leave(70, "main");
    end(begin(end(begin(t.thread(0, 1), 12, all), 25, 40, all), 50, two), 55, 70, two);
    end(begin(t.thread(0, 2), 13, all).call("slow", 13, 40), 40, 40, all);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("omp_ibarrier_wait"), ElementsAre(20, 15 + 15, 0));
    EXPECT_THAT(a.by_location("omp_fork"), ElementsAre(1, 2, 3));
    EXPECT_THAT(a.by_location("omp_management"), ElementsAre(3, 4, 5));
    EXPECT_THAT(a.by_location("omp_idle_threads"), ElementsAre(0, 18, 18 + 20));
    EXPECT_EQ(a.value("delay_ompidle", 0, "main"), 36);
    EXPECT_EQ(a.value("critical_path", 2, "main/" + parallel + "/slow"), 27);
    EXPECT_EQ(a.total("critical_path"), 70);
    EXPECT_TRUE(a.problems().empty());
}

TEST(OpenMp, NestedTeamsContinueTheirMastersPaths) {
    TestTrace t(1, 3);
    const CommRef outer = t.team({0, 2});
    const CommRef inner = t.team({2, 1});
    t[0].enter(0, "main").at(0, ThreadFork{omp, 2});
    end(begin(t[0], 0, outer), 5, 40, outer).at(40, ThreadJoin{omp}).leave(40, "main");
    Lane& middle = begin(t.thread(0, 2), 0, outer).at(10, ThreadFork{omp, 2});
    end(end(begin(middle, 10, inner), 15, 40, inner).at(40, ThreadJoin{omp}), 40, 40, outer);
    end(begin(t.thread(0, 1), 10, inner).call("slow", 10, 40), 40, 40, inner);
    const Analysed a = t.analyze();
    const std::string slow = "main/" + parallel + "/" + parallel + "/slow";
    EXPECT_THAT(a.by_location("omp_ibarrier_wait"), ElementsAre(35, 0, 25));
    EXPECT_EQ(a.value("critical_path", 1, slow), 30);
    EXPECT_GT(a.value("delay_ompbarrier_longterm", 1, slow), 20);
}

TEST(OpenMp, ATaskInABarrierIsWorkAndOthersWaitForIt) {
    TestTrace t(1, 2);
    const CommRef team = t.team({0, 1});
    t[0].enter(0, "main").at(0, ThreadFork{omp, 2});
    end(begin(t[0], 0, team), 10, 50, team).at(50, ThreadJoin{omp}).leave(50, "main");
    Lane& worker = begin(t.thread(0, 1), 0, team).enter(0, barrier);
    worker.at(1, ThreadTaskSwitch{team, 0, 1})
        .call("task", 1, 50)
        .at(50, ThreadTaskComplete{team, 0, 1});
    worker.leave(50, barrier).leave(50, parallel).at(50, ThreadTeamEnd{team});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("omp_ibarrier_wait"), 0);
    EXPECT_THAT(a.by_location("omp_ibarrier_task_wait"), ElementsAre(40, 0));
    EXPECT_EQ(a.value("critical_path", 1, "main/TASKS/task"), 49);
    EXPECT_EQ(a.total("time"), 100);
    EXPECT_EQ(a.total("omp_idle_threads"), 0);
}

TEST(Locks, BlameWhatTheHolderDidWithThem) {
    const std::map<std::string, std::string> metrics{
        {"omp_set_lock", "omp_lock_contention_api"},
        {"!$omp critical", "omp_lock_contention_critical"},
        {"pthread_mutex_lock", "pthread_lock_contention_mutex_lock"}};
    for (const auto& [call, metric] : metrics) {
        TestTrace t(1, 2);
        t[0].enter(0, "main")
            .call("before", 0, 10)
            .call(call, 10, 10, ThreadAcquireLock{omp, 7, 1})
            .call("section", 10, 40);
        t[0].call("unlock", 40, 40, ThreadReleaseLock{omp, 7, 1}).leave(41, "main");
        t.thread(0, 1).at(0, ThreadBegin{}).call(call, 15, 41, ThreadAcquireLock{omp, 7, 2});
        const Analysed a = t.analyze();
        EXPECT_EQ(a.total(metric), 25);
        EXPECT_DOUBLE_EQ(a.value("delay_thread", 0, "section"), 25);
        EXPECT_EQ(t.analyze(as_scalasca).total("delay"), 0);
    }
}

TEST(Pthreads, HaveACriticalPathThroughConditionsAndJoins) {
    constexpr Paradigm posix = Paradigm::Pthread;
    TestTrace t(1, 2);
    t[0].enter(0, "main").call("pthread_create", 0, 1, ThreadCreate{{}, 1}).call("produce", 1, 30);
    t[0].call("pthread_mutex_lock", 30, 30, ThreadAcquireLock{posix, 1, 2})
        .call("pthread_mutex_unlock", 30, 30, ThreadReleaseLock{posix, 1, 2});
    t[0].call("pthread_join", 30, 70, ThreadWait{{}, 1}).leave(70, "main");
    Lane& consumer = t.thread(0, 1)
                         .at(1, ThreadBegin{{}, 1})
                         .call("pthread_mutex_lock", 1, 1, ThreadAcquireLock{posix, 1, 1});
    consumer.enter(2, "pthread_cond_wait")
        .at(2, ThreadReleaseLock{posix, 1, 1})
        .at(30, ThreadAcquireLock{posix, 1, 3});
    consumer.leave(30, "pthread_cond_wait").call("consume", 30, 70).at(70, ThreadEnd{{}, 1});
    const Analysed a = t.analyze();
    EXPECT_EQ(a.total("pthread_lock_contention_conditional"), 28);
    EXPECT_EQ(a.total("pthread_join_wait"), 40);
    EXPECT_EQ(a.value("critical_path", 0, "produce"), 29);
    EXPECT_EQ(a.value("critical_path", 1, "main/THREADS/consume"), 40);
    EXPECT_EQ(t.analyze(as_scalasca).value("critical_path", 0, "pthread_join"), 40);
}

TEST(Threads, MayCompleteEachOthersRequests) {
    TestTrace t(2, 2);
    t[0].irecv(0, 1).irecv(1, 2);
    t.thread(0, 1).call("MPI_Wait", 2, 41, arrival(1, 2)).call("MPI_Wait", 41, 42, arrival(1, 1));
    t[1].send(40, 41, 0);
    t.thread(1, 1).send(10, 11, 0);
    const Analysed a = t.analyze();
    EXPECT_THAT(a.by_location("mpi_latesender"), ElementsAre(0, 38, 0, 0));
    EXPECT_TRUE(a.problems().empty());
}

}  // namespace

TEST(OpenMp, TheWaitOfAThreadThatRanTasksLiesInsideItsBarrier) {
    TestTrace t(1, 2);
    const CommRef team = t.team({0, 1});
    t[0].enter(0, "main").at(0, ThreadFork{omp, 2});
    end(begin(t[0], 0, team), 49, 50, team).at(50, ThreadJoin{omp}).leave(50, "main");
    Lane& worker = begin(t.thread(0, 1), 0, team).enter(1, barrier);
    worker.at(1, ThreadTaskSwitch{team, 0, 1}).call("task", 1, 5);
    worker.at(5, ThreadTaskComplete{team, 0, 1}).leave(50, barrier);
    worker.leave(50, parallel).at(50, ThreadTeamEnd{team});
    const analysis::Instance worst = t.analyze().result.statistics.at(0).worst.at(0);
    EXPECT_EQ(std::pair(worst.start, worst.end), std::pair(5.0, 49.0));
}

}  // namespace waitscope::test
