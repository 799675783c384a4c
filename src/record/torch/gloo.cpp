// Process groups and their collectives. A collective's key is made of its group's name and of its
// number in that group, so it is the same on all ranks.

#include "record/torch/gloo.h"

#include "record/core/trainer.h"
#include "record/core/wakeups.h"
#include "record/system/handle_table.h"
#include "record/torch/wrapper.h"

namespace waitscope::record::torch {
namespace {

using Arguments = std::array<Word, 5>;

struct Group {
    uint64_t name;
    uint64_t collectives;
    bool is_world;
};

// By the addresses of PyTorch's objects.
constinit HandleTable<Word, Group> groups{true};
constinit HandleTable<Word, uint64_t> queued_collectives{true};

constinit std::atomic<uint32_t> incomplete_collectives = 0;
constinit std::atomic<uint32_t> worlds = 0;  // A script may destroy its groups and begin again.
constinit thread_local uint64_t next_groups_name = 0;
constinit thread_local bool is_next_group_the_world = false;
constinit thread_local bool has_started_collectives = false;
constinit thread_local uint32_t last_group = 0;          // As `trace::pending` has it.
constinit thread_local uint64_t running_collective = 0;  // On one of gloo's threads.

struct Completion {
    std::atomic<Word> condition;
    std::atomic<uint64_t> collective;
};

constinit Completion completions[256] = {};

Completion& completion_at(Word condition) {
    return completions[(mixed(condition, 0) >> 32) % std::size(completions)];
}

[[gnu::constructor]] void forget_groups_at_fork() {
    ::pthread_atfork(nullptr, nullptr, [] {
        groups.abandon();
        queued_collectives.abandon();
        incomplete_collectives = 0;
    });
}

// Just before it makes a group, PyTorch makes a store whose prefix is the group's name, and another
// for the kind of device. A name is a number or a hash, and the whole world's is 0.
template <class Real>
void make_store(const Registers& /*from*/, Real&& real, const Arguments& arguments) {
    const std::string_view prefix = text_of(arguments[1]);
    if (prefix.ends_with('/') && prefix != "cpu/" && prefix != "cuda/" && prefix != "xpu/") {
        is_next_group_the_world = prefix == "0/";
        next_groups_name =
            mixed(hash_of(prefix), is_next_group_the_world ? ++worlds : worlds.load());
        if (is_next_group_the_world) {
            claim_rank_from_environment();
        }
    }
    real();
}

// The arguments are the group, its store, the rank and the size.
template <class Real>
void make_group(const Registers& /*from*/, Real&& real, const Arguments& arguments) {
    const bool is_world = std::exchange(is_next_group_the_world, false);
    if (is_world) {
        claim_rank(static_cast<uint32_t>(arguments[2]), static_cast<uint32_t>(arguments[3]));
    }
    groups.put(arguments[0], {next_groups_name, 0, is_world});
    real();
}

// The arguments are the group and the address of a pointer to the work.
template <class Real>
void enqueue(const Registers& from, Real&& real, const Arguments& arguments) {
    uint64_t key = 0;
    groups.update(arguments[0], [&](Group& group) {
        key = mixed(group.name, ++group.collectives);
        last_group = group.is_world ? 0 : static_cast<uint32_t>(group.name) | 1;
    });
    if (Location* location = Access(Access::If::Recorded, from.sp).get();
        location != nullptr && key != 0) {
        const RuntimeCall call(*location, Region::GlooStart, from);
        call.write(trace::ParameterUnsignedInt{trace::parameter_ref::starts_collective, key});
        queued_collectives.put(*pointer_in<Word>(arguments[1]), key);
        has_started_collectives = true;
        ++incomplete_collectives;
    }
    real();
}

template <class Real>
void execute(const Registers& /*from*/, Real&& real, const Arguments& arguments) {
    running_collective = queued_collectives.take(*pointer_in<Word>(arguments[0])).value_or(0);
    real();
    if (std::exchange(running_collective, 0) != 0) {
        --incomplete_collectives;
    }
}

}  // namespace

bool may_await_collective() {
    return has_started_collectives && incomplete_collectives.load(std::memory_order_relaxed) > 0 &&
           this_thread.location() != nullptr;
}

layout::Pending pending_collective() {
    return {trace::pending::Kind::Gloo, layout::no_comm, trace::pending::any, last_group};
}

void note_signal(Word condition) {
    if (running_collective != 0) {
        completion_at(condition).collective = running_collective;
        completion_at(condition).condition = condition;
    }
}

uint64_t take_completion(Word condition) {
    Completion& completion = completion_at(condition);
    return completion.condition.compare_exchange_strong(condition, 0) ? completion.collective.load()
                                                                      : 0;
}

// clang-format off
// c10d::PrefixStore::PrefixStore(std::string, intrusive_ptr<Store>), for each ABI of std::string.
WAITSCOPE_TORCH_WRAPPER(wrap_store, "_ZN4c10d11PrefixStoreC1ENSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEN3c1013intrusive_ptrINS_5StoreENS7_6detail34intrusive_target_default_null_typeIS9_EEEE", make_store)
WAITSCOPE_TORCH_WRAPPER(wrap_old_store, "_ZN4c10d11PrefixStoreC1ESsN3c1013intrusive_ptrINS_5StoreENS1_6detail34intrusive_target_default_null_typeIS3_EEEE", make_store)
// c10d::ProcessGroupGloo's constructor, and its enqueue(intrusive_ptr<AsyncWork>).
WAITSCOPE_TORCH_WRAPPER(wrap_group, "_ZN4c10d16ProcessGroupGlooC1ERKN3c1013intrusive_ptrINS_5StoreENS1_6detail34intrusive_target_default_null_typeIS3_EEEEiiNS2_INS0_7OptionsENS5_ISA_EEEE", make_group)
WAITSCOPE_TORCH_WRAPPER(wrap_enqueue, "_ZN4c10d16ProcessGroupGloo7enqueueEN3c1013intrusive_ptrINS0_9AsyncWorkENS1_6detail34intrusive_target_default_null_typeIS3_EEEE", enqueue)
// AsyncWork::execute, which takes its work by reference or by value. Both come as an address.
WAITSCOPE_TORCH_WRAPPER(wrap_execute, "_ZN4c10d16ProcessGroupGloo9AsyncWork7executeERKN3c1013intrusive_ptrIS1_NS2_6detail34intrusive_target_default_null_typeIS1_EEEE", execute)
WAITSCOPE_TORCH_WRAPPER(wrap_old_execute, "_ZN4c10d16ProcessGroupGloo9AsyncWork7executeEN3c1013intrusive_ptrIS1_NS2_6detail34intrusive_target_default_null_typeIS1_EEEE", execute)
// clang-format on

}  // namespace waitscope::record::torch
