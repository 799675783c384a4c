#pragma once

#include <cstdint>
#include <optional>

#include "record/system/system.h"

// The executable and its libraries. All of this may be used in a signal handler.
namespace waitscope::record {

enum class ModuleKind : uint8_t {
    User,
    Interpreter,  // Python's. The script's frames take the place of its own.
    Libc,
    Pool,      // Does the user's work, with threads and locks that are its own affair.
    Runtime,   // MPI, OpenMP or a GPU's driver. Its frames are left out too.
    Recorder,  // The same. But a call that returns into it was the user's, as a tail call.
};

struct Module {
    uintptr_t bias;              // Added to the addresses in its file.
    const uint8_t* frame_index;  // Its .eh_frame_hdr, or null.
    const char* name;  // As the loader has it: relative perhaps, and empty for the executable.

    ModuleKind kind() const;
    bool is_nccl() const;  // Or AMD's RCCL.
    bool is_torch() const;
};

std::optional<Module> module_at(uintptr_t address);

// To be called when a library may have been loaded or unloaded. Before glibc 2.35, `module_at`
// knows only the libraries that this has seen. It alone may not be used in a signal handler.
void notice_loaded_modules();

void mark_as_interpreter(const Module& module);

constexpr bool is_hidden(ModuleKind kind) {
    return kind >= ModuleKind::Runtime;
}

constexpr bool makes_users_calls(ModuleKind kind) {
    return kind <= ModuleKind::Interpreter || kind == ModuleKind::Recorder;
}

inline bool is_users_code(uintptr_t address) {
    const std::optional<Module> module = module_at(address);
    return !module || makes_users_calls(module->kind());
}

// The whole path of the file that is mapped at `address`, or nothing.
void append_mapped_path(uintptr_t address, Text& path);
// The same for the executable.
void append_program_path(Text& path);

}  // namespace waitscope::record
