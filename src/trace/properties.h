#pragma once

// The properties that waitscope's own archives carry in their anchor file.
namespace waitscope::trace::property {

// The version of the conventions below, and of any attributes that the recorder adds.
inline constexpr const char* format = "WAITSCOPE::FORMAT";
inline constexpr const char* format_version = "1";

// What the recorder could not record: a line for each loss, in words.
inline constexpr const char* losses = "WAITSCOPE::LOSSES";

// Present if the clock offsets rest on the hosts' wall clocks alone, not on measurement.
inline constexpr const char* wall_clock_offsets = "WAITSCOPE::WALL_CLOCK_OFFSETS";

}  // namespace waitscope::trace::property
