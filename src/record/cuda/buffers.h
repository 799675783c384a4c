#pragma once

#include <cstddef>
#include <cstdint>

// The buffers that CUPTI fills with its records.
//
// CUPTI keeps a buffer back until every record in it is finished, so a kernel that hangs takes the
// finished ones in its buffer with it. Forcing the buffer out would instead lose the record of a
// kernel that is merely long. So the buffers are small.
namespace waitscope::record::cuda {

inline constexpr size_t records_per_buffer = 32;
inline constexpr size_t buffer_size = size_t{16} * 1024;

// Zeroed, or null.
uint8_t* borrow_buffer();
void return_buffer(uint8_t* buffer);

}  // namespace waitscope::record::cuda
