#include "record/core/python_stack.h"

#include <algorithm>
#include <bit>

#include "record/core/process.h"
#include "record/layout.h"
#include "record/python_versions.h"
#include "record/stack/python_code.h"
#include "record/stack/python_interpreter.h"

namespace waitscope::record {
namespace {

// The functions that the journal has. A program may make new ones without end, so those after the
// first so many all have one key, which the journal does not define.
constexpr uint32_t most_functions = 1U << 16;
constexpr uint64_t key_of_the_rest = 0;
constinit std::atomic<uint64_t> function_keys[2 * most_functions] = {};
constinit std::atomic<uint32_t> function_count = 0;

enum class Listing : uint8_t { Known, New, NoRoom };

Listing list_function(uint64_t key) {
    for (uint64_t place = key;; ++place) {
        std::atomic<uint64_t>& slot = function_keys[place % std::size(function_keys)];
        uint64_t found = slot.load(std::memory_order_relaxed);
        if (found == 0 && function_count.load(std::memory_order_relaxed) >= most_functions) {
            return Listing::NoRoom;
        }
        if (found == 0 && slot.compare_exchange_strong(found, key)) {
            ++function_count;
            return Listing::New;
        }
        if (found == key) {
            return Listing::Known;
        }
    }
}

uint64_t key_of_function(std::string_view name, std::string_view file, uint32_t line,
                         JournalLines& new_functions) {
    const uint64_t hash =
        (hash_of(name) ^ std::rotl(hash_of(file), 29) ^ line) * 0x9e3779b97f4a7c15U;
    const uint64_t key = std::max<uint64_t>(1, python_address::key_of(hash));
    const Listing listing = list_function(key);
    if (listing == Listing::New) {
        new_functions.add(layout::word::python_function, key, name, file, line);
    }
    return listing == Listing::NoRoom ? key_of_the_rest : key;
}

// For its work outside all of the script's functions, as when it starts and ends.
StackFrame frame_of_interpreter() {
    JournalLines lines;
    const uint64_t key = key_of_function("(interpreter)", "<interpreter>", 0, lines);
    if (!lines.text().empty()) {
        this_process.define(lines);
    }
    const uintptr_t address = python_address::mark | key << python_address::line_bits;
    return {address, address};
}

// As the interpreter ends, it frees the frames of threads that still run.
uintptr_t innermost_frame(MemoryReader& memory, uintptr_t state) {
    const PythonLayout& layout = *python.layout;

    if (state == 0 || python.is_finalizing() != 0) {
        return 0;
    }
    const uintptr_t link = memory.read(state + layout.state_frame);
    return layout.link_frame == PythonLayout::absent ? link : memory.read(link + layout.link_frame);
}

// Who owns a frame's memory. It is 0, the thread, in versions that do not say.
uint8_t owner_of(MemoryReader& memory, uintptr_t frame) {
    const uint16_t offset = python.layout->frame_owner;
    return offset == PythonLayout::absent ? 0 : memory.read<uint8_t>(frame + offset);
}

// Each entry to the evaluator from C has a frame without code.
bool is_entry_frame(MemoryReader& memory, uintptr_t frame) {
    constexpr uint8_t first_owner_in_c = 3;
    return owner_of(memory, frame) >= first_owner_in_c;
}

// One that yields is unlinked from its caller while it is still the thread's innermost frame.
bool is_of_generator(MemoryReader& memory, uintptr_t frame) {
    constexpr uint8_t owned_by_generator = 1;
    return owner_of(memory, frame) == owned_by_generator;
}

int64_t instruction_offset(MemoryReader& memory, uintptr_t frame, uintptr_t code) {
    const PythonLayout& layout = *python.layout;
    const uintptr_t field = frame + layout.frame_instruction;
    if (layout.code_instructions == PythonLayout::absent) {
        return int64_t{memory.read<int32_t>(field)} * (layout.minor_version == 9 ? 1 : 2);
    }
    return static_cast<int64_t>(memory.read(field) - code - layout.code_instructions);
}

}  // namespace

void PythonStack::forget_functions() {
    if (function_count.exchange(0) > 0) {
        for (std::atomic<uint64_t>& key : function_keys) {
            if (key.load(std::memory_order_relaxed) != 0) {
                key.store(0, std::memory_order_relaxed);
            }
        }
    }
}

void PythonStack::describe(MemoryReader& memory, Site& site, JournalLines& new_functions) {
    const PythonLayout& layout = *python.layout;
    const Unnoticed unnoticed;
    Text name;
    Text file;
    append_python_string(memory, memory.read(site.code + layout.code_name), name);
    append_python_string(memory, memory.read(site.code + layout.code_file), file);
    // The interpreter puts a frame of its own around a constructor.
    if (file.view() == "__init__") {
        site.role = Role::Hidden;
        return;
    }
    // A forked worker still has its parent's frames, to which it never returns.
    const bool starts_worker =
        name.view().ends_with("_bootstrap") && file.view().ends_with("multiprocessing/process.py");
    site.role = starts_worker ? Role::Outermost : Role::Plain;
    const auto first_line = memory.read<uint32_t>(site.code + layout.code_first_line);
    const uint64_t key = key_of_function(name.view(), file.view(), first_line, new_functions);
    const uint32_t line =
        key == key_of_the_rest ? 0 : python_line_at(memory, site.code, site.offset);
    site.address = python_address::mark | key << python_address::line_bits |
                   (line <= python_address::line_mask ? line : 0);
}

[[gnu::always_inline]] inline const PythonStack::Site* PythonStack::site_of(
    MemoryReader& memory, uintptr_t frame, JournalLines& new_functions) {
    constexpr uintptr_t reference_tags = 7;
    constexpr uintptr_t type_offset = 8;
    constexpr uintptr_t string_hash_offset = 24;
    const PythonLayout& layout = *python.layout;
    const uintptr_t code = memory.read(frame + layout.frame_code) & ~reference_tags;
    if (memory.read(code + type_offset) != python.code_type) {
        return nullptr;
    }
    const auto offset = static_cast<int32_t>(instruction_offset(memory, frame, code));
    const uintptr_t name = memory.read(code + layout.code_name);
    const uint64_t fingerprint = name ^ memory.read(name + string_hash_offset) ^
                                 std::rotl(memory.read(code + layout.code_file), 16) ^
                                 std::rotl(memory.read(code + layout.code_line_table), 32) ^
                                 memory.read<uint32_t>(code + layout.code_first_line);
    Site& site = sites_[((code + offset) * 0x9e3779b97f4a7c15U >> 32) % site_count];
    if (site.code != code || site.offset != offset || site.fingerprint != fingerprint)
        [[unlikely]] {
        site = {code, fingerprint, offset, Role::Plain, 0};
        describe(memory, site, new_functions);
    }
    return &site;
}

[[gnu::always_inline]] inline bool PythonStack::add_frames_from(uintptr_t frame,
                                                                MemoryReader& memory,
                                                                Stack& stack) {
    JournalLines new_functions;
    size_t count = std::copy(stack.frames.begin(), stack.frames.end(), frames_) - frames_;
    bool is_sound = true;
    for (size_t steps = count; frame != 0 && is_sound && steps < most_frames; ++steps) {
        Role role = Role::Hidden;
        if (!is_entry_frame(memory, frame)) {
            const Site* site = site_of(memory, frame, new_functions);
            is_sound = site != nullptr;
            role = is_sound ? site->role : role;
            if (role != Role::Hidden) {
                frames_[count++] = {site->address, site->address & ~python_address::line_mask};
            }
        }
        frame = role == Role::Outermost ? 0 : memory.read(frame + python.layout->frame_caller);
    }
    if (!new_functions.text().empty()) {
        this_process.define(new_functions);
    }
    stack.frames = {frames_, count};
    stack.is_whole = is_sound && frame == 0;
    return is_sound;
}

// A call whose stack could not be walked may come from a signal handler. It would need a guarded
// reader, which is too slow for a program whose signals come often.
bool PythonStack::add_callers(Stack& stack, bool is_interrupted) {
    if (!is_interrupted && !stack.is_whole) {
        return false;
    }
    thread_state_ = reinterpret_cast<uintptr_t>(python.thread_state());
    return add_callers_in(thread_state_, stack, is_interrupted);
}

bool PythonStack::add_callers_of(const PythonStack& other, Stack& stack) {
    return add_callers_in(other.thread_state_, stack, true);
}

bool PythonStack::add_callers_in(uintptr_t state, Stack& stack, bool is_interrupted) {
    MemoryReader memory(is_interrupted);
    const uintptr_t frame = innermost_frame(memory, state);
    if (frame == 0) {
        if (is_interrupted && stack.frames.empty()) {
            frames_[0] = frame_of_interpreter();
            stack.frames = {frames_, 1};
        }
        return true;
    }
    if (is_interrupted && is_of_generator(memory, frame) &&
        memory.read(frame + python.layout->frame_caller) == 0) {
        return false;
    }
    return add_frames_from(frame, memory, stack);
}

void describe_python(JournalLines& lines) {
    if (python.is_the_program) {
        lines.add(layout::word::python);
    }
    if (python.unknown_version != nullptr) {
        Text note;
        note << "stacks show the interpreter and not the script, since this build of Python "
             << before(python.unknown_version, ' ') << " is not one of CPython 3." << oldest_python
             << " to 3." << newest_python << " with the GIL";
        lines.add(layout::word::note, note.view());
    }
}

}  // namespace waitscope::record
