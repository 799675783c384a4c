#include "record/stack/module_table.h"

#include <link.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>

#include "record/system/memory_reader.h"
#include "record/system/words.h"

namespace waitscope::record::module_table {
namespace {

// An object, or a part of one. The kernel leaves gaps between the segments of the executable and of
// the loader, and later libraries may be mapped into those.
struct Object {
    bool operator==(const Object&) const = default;

    uintptr_t start = 0;
    uintptr_t end = 0;
    uintptr_t bias = 0;
    uintptr_t frame_index = 0;
    const char* name = nullptr;
    uintptr_t mark_address = 0;  // A word by which to tell that the object is still there.
    uint32_t mark = 0;
};

// A place in the table. Its version is odd while it is written, and readers then pass it by: an
// object that is just being added or removed has no code running.
class Slot {
public:
    void write(const Object& object) {
        const uint32_t odd = version_ | 1;
        version_ = odd;
        std::atomic_thread_fence(std::memory_order_release);
        object_ = object;
        version_ = odd + 1;
    }

    std::optional<Object> read_if_it_covers(uintptr_t address) const {
        const uint32_t version = version_.load(std::memory_order_acquire);
        if (address < object_.start || address >= object_.end) {
            return std::nullopt;
        }
        const Object object = object_;
        std::atomic_thread_fence(std::memory_order_acquire);
        return version % 2 == 0 && version == version_ ? std::optional(object) : std::nullopt;
    }

    // Only for the thread that updates the table.
    bool holds(const Object& object) const { return object_ == object; }
    bool is_loaded = false;

private:
    std::atomic<uint32_t> version_ = 0;
    Object object_;
};

// The code of parts beyond this number has no name and is not unwound, like generated code.
constexpr size_t capacity = 8192;

constinit Slot slots[capacity];
constinit std::atomic<size_t> used_count = 0;
// The objects of the first update were loaded with the program, and are never unloaded.
constinit std::atomic<size_t> permanent_count = 0;
constinit uint64_t changes_seen = 0;

std::span<Slot> used_slots() {
    return {slots, used_count};
}

// All but the addresses that a part covers. The mark is in the frame index, which is what must not
// be read once it has gone, or else in the program headers.
Object describe(const dl_phdr_info& info) {
    Object object{.bias = info.dlpi_addr,
                  .name = info.dlpi_name,
                  .mark_address = reinterpret_cast<uintptr_t>(info.dlpi_phdr)};
    for (const ElfW(Phdr) & segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
        if (segment.p_type == PT_GNU_EH_FRAME && segment.p_memsz >= 2 * sizeof(uint32_t)) {
            object.frame_index = info.dlpi_addr + segment.p_vaddr;
            object.mark_address = object.frame_index + sizeof(uint32_t);
        }
    }
    object.mark = *pointer_in<uint32_t>(object.mark_address);
    return object;
}

Slot* slot_holding(const Object& object) {
    const std::span<Slot> used = used_slots();
    const auto found =
        std::ranges::find_if(used, [&](const Slot& slot) { return slot.holds(object); });
    return found == used.end() ? nullptr : &*found;
}

void keep(const Object& part) {
    Slot* slot = slot_holding(part);
    if (slot == nullptr) {
        slot = slot_holding(Object{});
        if (slot == nullptr && used_count == capacity) {
            return;
        }
        slot = slot != nullptr ? slot : &slots[used_count++];
        slot->write(part);
    }
    slot->is_loaded = true;
}

// Segments come in the order of their addresses. Those with no free page between them are one part.
int keep_object(dl_phdr_info* info, size_t /*size*/, void* /*data*/) {
    constexpr uintptr_t page_size = 4096;
    Object part = describe(*info);
    for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
        if (segment.p_type != PT_LOAD) {
            continue;
        }
        const uintptr_t start = info->dlpi_addr + segment.p_vaddr;
        if (part.end == 0) {
            part.start = start;
        } else if (start / page_size > (part.end - 1) / page_size + 1) {
            keep(part);
            part.start = start;
        }
        part.end = start + segment.p_memsz;
    }
    keep(part);
    return 0;
}

// The loader's lock is recursive. It is held throughout, so one thread updates at a time.
int update_if_changed(dl_phdr_info* first, size_t /*size*/, void* /*data*/) {
    const uint64_t changes = first->dlpi_adds + first->dlpi_subs;
    if (changes == changes_seen) {
        return 1;
    }
    ::dl_iterate_phdr(keep_object, nullptr);
    for (Slot& slot : used_slots()) {
        if (!std::exchange(slot.is_loaded, false)) {
            slot.write({});
        }
    }
    if (std::exchange(changes_seen, changes) == 0) {
        permanent_count = used_count.load();
    }
    return 1;
}

// The table learns of a dlclose only afterwards, and not at all if the C library unloads a module
// of its own, as iconv does. So the kernel is asked whether the object is still there.
bool is_still_mapped(const Object& object) {
    return MemoryReader(true).read<uint32_t>(object.mark_address) == object.mark;
}

}  // namespace

void update() {
    const Unnoticed unnoticed;
    ::dl_iterate_phdr(update_if_changed, nullptr);
}

std::optional<Module> find(uintptr_t address) {
    const std::span<Slot> used = used_slots();
    for (size_t index = 0; index < used.size(); ++index) {
        const std::optional<Object> object = used[index].read_if_it_covers(address);
        if (object && (index < permanent_count || is_still_mapped(*object))) {
            return Module{object->bias, pointer_in<uint8_t>(object->frame_index), object->name};
        }
    }
    return std::nullopt;
}

}  // namespace waitscope::record::module_table
