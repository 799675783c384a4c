#pragma once

#include "base/flat_map.h"
#include "record/core/event_file.h"
#include "record/core/regions.h"

namespace waitscope::record {

// One location's call paths, by address. Only recent ones are remembered, so that memory stays
// bounded; one that comes again gets a new number, and the archive merges the two.
class CallTree {
public:
    struct Key {
        uint32_t parent;
        Region region;
        uintptr_t address;  // Of code; the key of a name; or 0.

        bool operator==(const Key&) const = default;
    };

    // What becomes of the calls of an instrumented function or a user's region.
    enum class Treatment : uint8_t { Undecided, Record, RecordSome, Skip, SkipWithCallees };

    struct Node {
        uint32_t number = layout::no_node;
        uint16_t calls = 0;
        uint8_t short_probes = 0;
        Treatment treatment = Treatment::Undecided;
    };

    // Valid until the next call. `function` is where the function with the key's address starts.
    [[gnu::always_inline]] Node& node(const Key& key, uintptr_t function, EventFile& file) {
        Recent& recent = slot_for(key);
        return recent.is_of(key) ? *recent.node : look_up(key, function, file, recent);
    }

    [[gnu::always_inline]] uint32_t number(const Key& key, uintptr_t function, EventFile& file) {
        Recent& recent = slot_for(key);
        return recent.is_of(key) ? recent.number : look_up(key, function, file, recent).number;
    }

    bool has(const Key& key) const { return nodes_.find(key) != nullptr; }
    uint32_t size() const { return size_; }
    void forget();

    // The key as it is stored. Its module is added to the journal if it is new.
    static layout::Node describe(const Key& key, uintptr_t function);

    // In a forked child, whose journal has no modules yet.
    static void forget_modules();

private:
    // In front of the table, whose hash takes as long as the rest of an event.
    struct Recent {
        bool is_of(const Key& wanted) const { return node != nullptr && key == wanted; }

        Key key;
        Node* node;
        uint32_t number;  // The node's, which is all that most calls need.
    };

    Recent& slot_for(const Key& key) {
        const size_t hash = key.address / 4 + key.parent + static_cast<size_t>(key.region) * 64;
        return recent_[hash % std::size(recent_)];
    }

    [[gnu::cold]] Node& look_up(Key key, uintptr_t function, EventFile& file, Recent& recent);
    Node& add(const Key& key, uintptr_t function, EventFile& file);

    FlatMap<Key, Node, PageMemory> nodes_;
    uint32_t size_ = 0;
    Node stand_in_;
    Recent recent_[256] = {};
};

}  // namespace waitscope::record
