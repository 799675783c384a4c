#pragma once

#include <cstdint>

// How events refer to definitions. A ref is whatever number the trace's writer chose: it may be
// sparse, hashed or undefined, so it is looked up and never used as an index.
namespace waitscope::trace {

enum class StringRef : uint32_t {};
enum class AttributeRef : uint32_t {};
enum class LocationRef : uint64_t {};
enum class RegionRef : uint32_t {};
enum class GroupRef : uint32_t {};
enum class MetricRef : uint32_t {};
enum class CommRef : uint32_t {};
enum class ParameterRef : uint32_t {};
enum class WindowRef : uint32_t {};
enum class CallingContextRef : uint32_t {};
enum class InterruptGeneratorRef : uint32_t {};
enum class IoFileRef : uint32_t {};
enum class IoHandleRef : uint32_t {};

}  // namespace waitscope::trace
