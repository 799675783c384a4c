#pragma once

#include <array>
#include <bit>
#include <span>
#include <string_view>

#include "record/core/regions.h"
#include "record/device_layout.h"
#include "trace/events.h"

// What the adapters of devices share. Work is reported late and from any thread, so it goes to one
// log for the process, and becomes streams when the archive is made.
namespace waitscope::record::devices {

// False with `--devices off`, and in a child that was forked after a device had been used.
bool are_wanted();
// Whether work that is launched now is to be logged.
bool is_logging();

// The region of a runtime's function, which is defined when it is first asked for.
Region call_region(std::string_view name, trace::Paradigm paradigm);

struct DeviceFacts {
    uint64_t key;
    uint64_t clock;
    std::string_view kind;
    uint64_t index;
    std::span<const uint8_t> uuid;
};

// Of a device that is defined twice, the later facts count.
void define_device(const DeviceFacts& device);
void define_stream(uint64_t stream, uint64_t device, uint64_t context,
                   std::string_view context_name, std::string_view name);

void log_words(uint32_t kind, std::span<const uint64_t> words);

template <class Record>
void log(const Record& record) {
    log_words(Record::kind,
              std::bit_cast<std::array<uint64_t, sizeof(Record) / sizeof(uint64_t)>>(record));
}

inline trace::Attribute stack_id(uint64_t id) {
    return {trace::attribute_ref::stack_id, {trace::ValueType::Uint64, id}};
}

}  // namespace waitscope::record::devices
