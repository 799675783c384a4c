#pragma once

#include <map>
#include <vector>

namespace waitscope::otf2 {

// The first definition of each ref.
template <class Raw>
auto by_ref(const std::vector<Raw>& definitions) {
    std::map<decltype(Raw::self), const Raw*> index;
    for (const Raw& definition : definitions) {
        index.try_emplace(index.end(), definition.self, &definition);
    }
    return index;
}

template <class Map>
typename Map::mapped_type pointer_at(const Map& map, const typename Map::key_type& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : found->second;
}

}  // namespace waitscope::otf2
