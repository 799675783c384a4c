#include "record/core/location.h"

#include "record/core/filter.h"
#include "record/core/thread.h"

namespace waitscope::record {

Location* Location::create() {
    Location* location = PageMemory::make<Location>();
    if (location != nullptr) {
        // A forked child lacks the mapped files. It finds that the location has no owner.
        PageMemory::wipe_on_fork(location, sizeof(Location));
        location->number_ = this_process.add_thread();
    }
    return location;
}

void Location::hand_to(Thread* thread) {
    output().set_owner(thread);
    if (thread != nullptr && !was_opened_) {
        was_opened_ = true;
        code_epoch_ = this_process.code_epoch();
        output().file().belong_to(*this);
        open(number_);
    }
}

void Location::catch_up() {
    const uint32_t epoch = this_process.epoch();
    if (!this_process.is_recording()) {
        output().file().stop(this_process.journal_error());
    }
    if (const uint32_t code = this_process.code_epoch(); std::exchange(code_epoch_, code) != code) {
        forget_addresses();
    }
    this_thread.catch_up();
    // A team pauses as one, between two parallel regions, or its members' events would not match.
    if (team() == nullptr) {
        epoch_ = epoch;
        const bool is_outside = this_process.settings().has_window() && window_.is_outside(clock());
        set_paused(now(), is_outside || this_process.is_paused() || is_rank_filtered_out());
    }
}

}  // namespace waitscope::record
