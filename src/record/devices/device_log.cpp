#include "record/devices/device_log.h"

#include <mutex>

#include "record/core/heartbeat.h"
#include "record/core/thread.h"
#include "record/system/handle_table.h"

namespace waitscope::record::devices {
namespace {

constexpr uint32_t unused = UINT32_MAX;

constinit std::atomic<uint32_t> life_of_first_use = unused;
constinit HandleTable<uint64_t, Region> regions{true};
constinit SpinLock log_lock;
constinit EventFile log_file;
constinit bool was_opened = false;

}  // namespace

bool are_wanted() {
    this_process.prepare();
    if (life_of_first_use.load(std::memory_order_relaxed) == unused) {
        life_of_first_use = this_process.life();
    }
    return this_process.is_wanted() && this_process.settings().records_devices != 0 &&
           life_of_first_use.load(std::memory_order_relaxed) == this_process.life();
}

bool is_logging() {
    if (this_process.settings().is_summary != 0) {
        static constinit std::atomic<bool> is_noted = false;
        if (!is_noted.exchange(true)) {
            this_process.define(JournalLines().add(
                layout::word::note, "a summary has the calls to devices, but not their work"));
        }
        return false;
    }
    return this_process.is_recording();
}

Region call_region(std::string_view name, trace::Paradigm paradigm) {
    static constinit uint32_t next = static_cast<uint32_t>(Region::FirstOfDevices);
    const Busy busy;
    return regions.find_or_put(hash_of(name), [&] {
        this_process.note_parallelism();
        heartbeat::start();
        this_process.define(JournalLines().add(layout::word::region, next,
                                               static_cast<uint64_t>(trace::RegionRole::Wrapper),
                                               static_cast<uint64_t>(paradigm), name, ""));
        return Region{next++};
    });
}

void define_device(const DeviceFacts& device) {
    const Busy busy;
    Text uuid;
    for (const uint8_t byte : device.uuid) {
        const char digits[] = {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
        uuid << std::string_view(digits, 2);
    }
    this_process.define(JournalLines().add(layout::word::device, device.key, device.clock,
                                           device.kind, device.index, uuid.view()));
}

void define_stream(uint64_t stream, uint64_t device, uint64_t context,
                   std::string_view context_name, std::string_view name) {
    const Busy busy;
    this_process.define(
        JournalLines().add(layout::word::stream, stream, device, context, context_name, name));
}

void log_words(uint32_t kind, std::span<const uint64_t> words) {
    trace::TypedValue values[sizeof(layout::WorkRecord) / sizeof(uint64_t)];
    for (size_t index = 0; index < words.size(); ++index) {
        values[index] = {trace::ValueType::Uint64, words[index]};
    }
    const Busy busy;
    const std::lock_guard guard(log_lock);
    if (!std::exchange(was_opened, true)) {
        log_file.open(layout::device_log);
    }
    log_file.write(this_process.clock().now(),
                   trace::Metric{trace::MetricRef{kind}, {values, words.size()}});
}

}  // namespace waitscope::record::devices
