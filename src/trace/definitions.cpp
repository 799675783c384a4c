#include "trace/definitions.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "trace/properties.h"

namespace waitscope::trace {

bool is_collective_kernel(std::string_view name) {
    const std::string_view function = name.substr(0, name.find_first_of("(<"));
    return contains(function, "ncclKernel") || contains(function, "ncclDevKernel") ||
           contains(function, "rccl") || contains(function, "mscclKernel") ||
           (function.starts_with("nccl") && contains(function, "Kernel"));
}

bool is_known_to_end_together(std::string_view collective_kernel) {
    const std::string_view function = collective_kernel.substr(0, collective_kernel.find('('));
    constexpr std::array unknown_or_apart{"SendRecv", "Broadcast", "_Reduce_", "Generic",
                                          "rccl_main"};
    return std::ranges::none_of(unknown_or_apart,
                                [&](const char* part) { return contains(function, part); });
}

bool is_copying_kernel(std::string_view name) {
    return starts_with_any(name, {"__amd_rocclr_copy", "__amd_rocclr_fill"});
}

double number_of(TypedValue value) {
    if (value.type == ValueType::Double) {
        const auto number = std::bit_cast<double>(value.bits);
        return std::isfinite(number) ? number : 0;
    }
    return value.type == ValueType::Int64 ? static_cast<double>(static_cast<int64_t>(value.bits))
                                          : static_cast<double>(value.bits);
}

Group::Group(std::vector<LocationId> locations, std::vector<ProcessId> processes)
    : locations_(std::move(locations)),
      processes_(std::move(processes)),
      ranks_by_process_(processes_.size()) {
    std::iota(ranks_by_process_.begin(), ranks_by_process_.end(), 0);
    std::stable_sort(ranks_by_process_.begin(), ranks_by_process_.end(),
                     [&](uint32_t a, uint32_t b) { return processes_[a] < processes_[b]; });
}

std::optional<uint32_t> Group::rank_of(ProcessId wanted) const {
    if (process(raw(wanted)) == wanted) {
        return raw(wanted);
    }
    const auto found =
        std::partition_point(ranks_by_process_.begin(), ranks_by_process_.end(),
                             [&](uint32_t rank) { return processes_[rank] < wanted; });
    if (found == ranks_by_process_.end() || processes_[*found] != wanted) {
        return std::nullopt;
    }
    return *found;
}

bool Group::contains(LocationId location) const {
    return std::find(locations_.begin(), locations_.end(), location) != locations_.end();
}

AttributeRef Definitions::attribute(std::string_view name) const {
    const auto found = attributes.find(name);
    return found == attributes.end() ? none<AttributeRef> : found->second;
}

AttributeRef Definitions::stack_id_attribute() const {
    return attribute(attributes.contains(attribute::stack_id) ? attribute::stack_id
                                                              : attribute::old_stack_id);
}

ParameterRef Definitions::parameter(std::string_view name) const {
    const auto found = parameters.find(name);
    return found == parameters.end() ? none<ParameterRef> : found->second;
}

}  // namespace waitscope::trace
