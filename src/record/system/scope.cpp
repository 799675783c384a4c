#include "record/system/scope.h"

#include <algorithm>

#include "record/system/loaded_object.h"
#include "record/system/loader.h"
#include "record/system/scratch.h"
#include "record/system/words.h"

namespace waitscope::record {
namespace {

bool needs(const link_map& user, const link_map& library) {
    const LoadedObject object(user);
    return object.needs(LoadedObject(library).soname()) ||
           object.needs(file_name_of(library.l_name));
}

int count_objects() {
    int count = 0;
    for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
        ++count;
    }
    return count;
}

// A set of loaded objects. The loader's list must not change while it exists.
class Group {
public:
    explicit Group(const link_map& first) : members_(count_objects()) { add(first); }

    // Adds each object for which is_linked(member, object) holds, and then those linked to these.
    // Returns true as soon as it comes to a member that defines the function.
    template <class IsLinked>
    bool search(const char* function, IsLinked&& is_linked) {
        for (int index = 0; index < size_; ++index) {
            if (LoadedObject(*members_[index]).definition_of(function) != nullptr) {
                return true;
            }
            for (const link_map* map = _r_debug.r_map; map != nullptr; map = map->l_next) {
                if (is_linked(*members_[index], *map)) {
                    add(*map);
                }
            }
        }
        return false;
    }

private:
    void add(const link_map& map) {
        const link_map** end = members_.data() + size_;
        if (size_ < members_.size() && std::find(members_.data(), end, &map) == end) {
            members_[size_++] = &map;
        }
    }

    Scratch<const link_map*> members_;
    int size_ = 0;
};

bool is_needed_by(const link_map& library, const link_map& user) {
    return needs(user, library);
}

// The loader does not say which library was opened, so all that lead to this object count. Mostly
// it is enough to look at the libraries that the object itself needs.
bool was_loaded_with(const link_map& object, const char* function) {
    bool is_defined = false;
    with_stable_list([&] {
        Group users(object);
        is_defined = Group(object).search(function, needs) ||
                     users.search(function, is_needed_by) || users.search(function, needs);
    });
    return is_defined;
}

}  // namespace

bool is_visible_from(uintptr_t address, const char* function) {
    if (loaded_definition(function) == nullptr) {
        return false;
    }
    const Unnoticed unnoticed;
    const link_map* object = map_at(pointer_in<void>(address));
    return global_definition(function) != nullptr ||
           (object != nullptr && was_loaded_with(*object, function));
}

}  // namespace waitscope::record
