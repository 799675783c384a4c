#include "exchange/in_process.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace waitscope::exchange {
namespace {

struct Cancelled {};

class Meeting {
public:
    explicit Meeting(uint32_t size) : size_(size), arriving_(size), leaving_(size) {}

    uint32_t size() const { return size_; }

    std::vector<Batch> meet(uint32_t self, std::vector<Batch> outgoing) {
        std::unique_lock lock(mutex_);
        const uint64_t round = round_;
        arriving_[self] = std::move(outgoing);
        if (++arrived_ == size_) {
            complete_round();
        }
        changed_.wait(lock, [&] { return round_ != round || failure_; });
        if (failure_) {
            throw Cancelled{};
        }
        return std::move(leaving_[self]);
    }

    void fail(const std::exception_ptr& failure) {
        const std::lock_guard lock(mutex_);
        if (!failure_) {
            failure_ = failure;
        }
        changed_.notify_all();
    }

    void rethrow_failure() const {
        if (failure_) {
            std::rethrow_exception(failure_);
        }
    }

private:
    void complete_round() {
        for (uint32_t to = 0; to < size_; ++to) {
            leaving_[to].clear();
            for (std::vector<Batch>& from : arriving_) {
                leaving_[to].push_back(std::move(from[to]));
            }
        }
        arrived_ = 0;
        ++round_;
        changed_.notify_all();
    }

    const uint32_t size_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::vector<Batch>> arriving_;
    std::vector<std::vector<Batch>> leaving_;
    uint32_t arrived_ = 0;
    uint64_t round_ = 0;
    std::exception_ptr failure_;
};

class Seat final : public Exchange {
public:
    Seat(Meeting& meeting, uint32_t self) : meeting_(meeting), self_(self) {}

    uint32_t self() const override { return self_; }
    uint32_t size() const override { return meeting_.size(); }
    std::vector<Batch> all_to_all(std::vector<Batch> outgoing) override {
        assert(outgoing.size() == size());
        return meeting_.meet(self_, std::move(outgoing));
    }

private:
    Meeting& meeting_;
    uint32_t self_;
};

}  // namespace

void run_in_process(uint32_t count, const std::function<void(Exchange&)>& work) {
    Meeting meeting(count);
    const auto attend = [&](uint32_t self) {
        try {
            Seat seat(meeting, self);
            work(seat);
        } catch (...) {
            meeting.fail(std::current_exception());
        }
    };
    {
        std::vector<std::jthread> others;
        for (uint32_t self = 1; self < count; ++self) {
            others.emplace_back(attend, self);
        }
        attend(0);
    }
    meeting.rethrow_failure();
}

}  // namespace waitscope::exchange
