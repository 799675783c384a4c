#include "record/cuda/buffers.h"

#include <cstring>
#include <mutex>

#include "record/system/spin_lock.h"
#include "record/system/system.h"

namespace waitscope::record::cuda {
namespace {

// So many are kept for reuse, which spares the launching thread a system call for each.
constinit uint8_t* spare_buffers[256] = {};
constinit size_t spare_count = 0;
constinit SpinLock spare_lock;

uint8_t* take_spare() {
    const Busy busy;
    const std::lock_guard guard(spare_lock);
    return spare_count > 0 ? spare_buffers[--spare_count] : nullptr;
}

}  // namespace

uint8_t* borrow_buffer() {
    uint8_t* spare = take_spare();
    return spare != nullptr ? spare : static_cast<uint8_t*>(PageMemory::allocate(buffer_size));
}

void return_buffer(uint8_t* buffer) {
    std::memset(buffer, 0, buffer_size);
    const Busy busy;
    const std::lock_guard guard(spare_lock);
    if (spare_count < std::size(spare_buffers)) {
        spare_buffers[spare_count++] = buffer;
    } else {
        PageMemory::release(buffer, buffer_size);
    }
}

}  // namespace waitscope::record::cuda
