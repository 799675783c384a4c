#pragma once

#include "record/system/memory_reader.h"
#include "record/system/system.h"

// Reads CPython's strings and code objects without calling it, and so also in a signal handler.
namespace waitscope::record {

// Appends a `str` in UTF-8.
void append_python_string(MemoryReader& memory, uintptr_t string, Text& text);

// The line of the instruction that lies `offset` bytes into a code object's bytecode.
uint32_t python_line_at(MemoryReader& memory, uintptr_t code, int64_t offset);

}  // namespace waitscope::record
