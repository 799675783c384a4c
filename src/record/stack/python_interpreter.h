#pragma once

#include <cstdint>

// The CPython in this process. Its structures are read in place, so no headers of it are needed.
namespace waitscope::record {

// Offsets in bytes. They stay the same within a minor version, on all 64-bit processors.
struct PythonLayout {
    static constexpr uint16_t absent = UINT16_MAX;

    int minor_version;

    // In a thread state, and then in what that points to, if it is not the frame itself.
    uint16_t state_frame;
    uint16_t link_frame;

    uint16_t frame_caller;
    uint16_t frame_code;
    uint16_t frame_instruction;  // An index up to 3.10, and then a pointer.
    uint16_t frame_owner;

    uint16_t code_name;  // The qualified one from 3.11 on.
    uint16_t code_file;
    uint16_t code_first_line;
    uint16_t code_line_table;
    uint16_t code_instructions;

    uint16_t ascii_characters;
    uint16_t other_characters;
};

struct PythonInterpreter {
    const PythonLayout* layout = nullptr;   // Null if there is none whose frames can be read.
    const char* unknown_version = nullptr;  // Of one whose frames cannot.
    bool is_the_program = false;            // It is not embedded in another.
    uintptr_t evaluator = 0;                // The function that runs bytecode.
    uintptr_t code_type = 0;
    void* (*thread_state)() = nullptr;
    int (*is_finalizing)() = nullptr;
};

extern constinit PythonInterpreter python;

enum class PythonLoaded : uint8_t { AtStart, Later };

// Only while no thread is recorded. The interpreter need not have been initialised.
void find_python(PythonLoaded when);

}  // namespace waitscope::record
