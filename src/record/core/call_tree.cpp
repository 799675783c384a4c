#include "record/core/call_tree.h"

#include <sys/stat.h>

#include <algorithm>

#include "record/core/python_stack.h"
#include "record/stack/modules.h"

namespace waitscope::record {
namespace {

// The modules that the journal has. Signal handlers use this too, so there is no lock: two threads
// may add the same module, which does no harm.
constexpr uint32_t most_modules = 4096;
constinit std::atomic<uint64_t> module_keys[most_modules] = {};
constinit std::atomic<uint32_t> module_count = 0;

uint32_t number_of(const Module& module, uintptr_t address) {
    const uint64_t key = (hash_of(module.name) ^ module.bias) | 1;
    const uint32_t known = std::min(module_count.load(), most_modules);
    for (uint32_t index = 0; index < known; ++index) {
        if (module_keys[index].load(std::memory_order_acquire) == key) {
            return index + 1;
        }
    }
    if (known == most_modules) {
        return 0;
    }
    const Unnoticed unnoticed;
    const uint32_t index = module_count++;
    Text path;
    append_mapped_path(address, path);
    // With its size and date, the archive can tell if the file has been rebuilt since.
    struct stat status {};
    ::stat(path.c_str(), &status);
    this_process.define(JournalLines().add(layout::word::module, index + 1,
                                           path.view().empty() ? module.name : path.view(),
                                           status.st_size, status.st_mtime));
    if (index < most_modules) {
        module_keys[index].store(key, std::memory_order_release);
    }
    return index + 1;
}

}  // namespace

layout::Node CallTree::describe(const Key& key, uintptr_t function) {
    layout::Node node{key.parent, static_cast<uint32_t>(key.region), 0, 0, 0};
    if (key.region == Region::Named) {
        node.address = key.address;
    } else if (key.region == Region::Python) {
        node.address = python_address::key_of(key.address);
        node.into_function = key.address & python_address::line_mask;
    } else if (const std::optional<Module> module =
                   key.address != 0 ? module_at(key.address) : std::nullopt) {
        node.module = number_of(*module, key.address);
        node.into_function = static_cast<uint32_t>(key.address - function);
        node.address = key.address - module->bias;
    }
    return node;
}

void CallTree::forget_modules() {
    for (uint32_t index = std::min(module_count.exchange(0), most_modules); index-- > 0;) {
        module_keys[index] = 0;
    }
}

void CallTree::forget() {
    nodes_ = {};
    std::fill(std::begin(recent_), std::end(recent_), Recent{});
}

CallTree::Node& CallTree::look_up(Key key, uintptr_t function, EventFile& file, Recent& recent) {
    if (Node* known = nodes_.find(key)) {
        recent = {key, known, known->number};
        return *known;
    }
    std::fill(std::begin(recent_), std::end(recent_), Recent{});  // The table may move.
    return add(key, function, file);
}

CallTree::Node& CallTree::add(const Key& key, uintptr_t function, EventFile& file) {
    constexpr size_t most_remembered = size_t{1} << 15;
    const bool is_summary = this_process.settings().is_summary != 0;
    if (size_ >= (is_summary ? layout::most_sums - 1 : layout::most_nodes)) {
        static constinit std::atomic<bool> is_reported = false;
        this_process.report_loss(is_reported, "it has too many call paths to go on recording");
        file.stop(EOVERFLOW);
        return stand_in_ = {0, 0, 0, Treatment::Skip};
    }
    if (nodes_.size() >= most_remembered) {
        forget();
    }
    file.add_node(describe(key, function));
    stand_in_ = {size_++};
    Node* node = nodes_.insert(key, stand_in_);
    return node != nullptr ? *node : stand_in_;
}

}  // namespace waitscope::record
