#pragma once

#include <optional>
#include <vector>

#include "base/flat_map.h"
#include "base/id.h"

namespace waitscope {

// A map from a trace's refs, for those that most events have. Tools count refs up from 0, so small
// ones are found by their index.
template <class Ref, class Value>
class RefMap {
public:
    [[gnu::always_inline]] const Value* find(Ref ref) const {
        if (raw(ref) < small_.size()) [[likely]] {
            const std::optional<Value>& value = small_[raw(ref)];
            return value ? &*value : nullptr;
        }
        return large_.find(ref);
    }

    void set(Ref ref, const Value& value) {
        constexpr size_t most_small = size_t{1} << 16;
        if (raw(ref) < most_small) {
            small_.resize(std::max<size_t>(small_.size(), raw(ref) + 1));
            small_[raw(ref)] = value;
        } else {
            large_[ref] = value;
        }
    }

private:
    std::vector<std::optional<Value>> small_;
    FlatMap<Ref, Value> large_;
};

}  // namespace waitscope
