#pragma once

#include <cstdint>

// The properties that waitscope's own archives carry in their anchor file.
namespace waitscope::trace::property {

// The version of the conventions below, and of any attributes that the recorder adds.
inline constexpr const char* format = "WAITSCOPE::FORMAT";
inline constexpr const char* format_version = "1";

// What the recorder could not record: a line for each loss, in words.
inline constexpr const char* losses = "WAITSCOPE::LOSSES";

// Present if the clock offsets rest on the hosts' wall clocks alone, not on measurement.
inline constexpr const char* wall_clock_offsets = "WAITSCOPE::WALL_CLOCK_OFFSETS";

// What the user should know about the recording, a line for each.
inline constexpr const char* notes = "WAITSCOPE::NOTES";
// Present if the events are made up, to hold only each call path's time and visits.
inline constexpr const char* summary = "WAITSCOPE::SUMMARY";
// The functions and locks whose frequent calls were left out, a line for each.
inline constexpr const char* throttled = "WAITSCOPE::THROTTLED";

// Not of the anchor but of a calling context: a function that is inlined there, the outermost
// first.
inline constexpr const char* inlined = "waitscope::inlined";

}  // namespace waitscope::trace::property

// If a run ended inside a blocking call, the call's last events say what it was waiting for: a
// ParameterUnsignedInt for each operation, with its Kind as the value and these attributes.
namespace waitscope::trace::pending {

inline constexpr const char* parameter = "waitscope::pending";
inline constexpr const char* comm = "waitscope::comm";
inline constexpr const char* peer = "waitscope::peer";  // A rank in `comm`, or `any`.
inline constexpr const char* tag = "waitscope::tag";    // Or `any`.

enum class Kind : uint32_t { Receive = 1, Send = 2, Collective = 3 };
inline constexpr uint32_t any = UINT32_MAX;

}  // namespace waitscope::trace::pending

namespace waitscope::trace::attribute {

// On a Leave: how many calls its interval stands for.
inline constexpr const char* calls = "waitscope::calls";
// On a message or a collective: how many came before it on its channel, recorded or not.
inline constexpr const char* sequence = "waitscope::sequence";

}  // namespace waitscope::trace::attribute
