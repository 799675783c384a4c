#pragma once

#include <array>
#include <optional>

#include "base/flat_map.h"

namespace waitscope::analysis {

// A value for each request that has begun and not ended. Usually few are open and their ids count
// up, so the id's last bits give a free place. That is quicker than a hash table, which keeps the
// rest.
template <class Value>
class OpenRequests {
public:
    // The request's value, which is `initial` unless it is open already.
    [[gnu::always_inline]] Value& insert(uint64_t request, const Value& initial) {
        Place& place = places_[request % places_.size()];
        if (!place.is_used && (others_.empty() || others_.find(request) == nullptr)) {
            place = {request, initial, true};
        }
        return place.holds(request) ? place.value : *others_.insert(request, initial);
    }

    [[gnu::always_inline]] std::optional<Value> take(uint64_t request) {
        Place& place = places_[request % places_.size()];
        if (place.holds(request)) {
            place.is_used = false;
            return place.value;
        }
        return others_.take(request);
    }

    // Calls visit(request, value) in no particular order.
    template <class Visit>
    void for_each(Visit&& visit) const {
        for (const Place& place : places_) {
            if (place.is_used) {
                visit(place.request, place.value);
            }
        }
        others_.for_each(visit);
    }

private:
    struct Place {
        uint64_t request;
        Value value;
        bool is_used;

        bool holds(uint64_t wanted) const { return is_used && request == wanted; }
    };

    std::array<Place, 64> places_{};
    FlatMap<uint64_t, Value> others_;
};

}  // namespace waitscope::analysis
