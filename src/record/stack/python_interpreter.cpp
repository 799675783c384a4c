#include "record/stack/python_interpreter.h"

#include <charconv>
#include <string_view>

#include "record/python_versions.h"
#include "record/stack/modules.h"
#include "record/system/loader.h"

namespace waitscope::record {

constinit PythonInterpreter python;

namespace {

constexpr uint16_t absent = PythonLayout::absent;

// clang-format off
constexpr PythonLayout layouts[] = {
//   minor  thread state   frame                 code                         string
    {9,     24, absent,    24, 32, 104, absent,  112, 104, 40, 120, absent,   48, 72},
    {10,    24, absent,    24, 32, 96,  absent,  112, 104, 40, 120, absent,   48, 72},
    {11,    56, 8,         48, 32, 56,  69,      128, 112, 72, 136, 184,      48, 72},
    {12,    56, 0,         8,  0,  56,  70,      128, 112, 68, 136, 192,      40, 56},
    {13,    72, absent,    8,  0,  56,  70,      128, 112, 68, 136, 200,      40, 56},
    {14,    72, absent,    8,  0,  56,  74,      128, 112, 68, 136, 208,      40, 56},
};
// clang-format on

static_assert(std::size(layouts) == newest_python - oldest_python + 1);

void* definition_of(const char* name) {
    void* own = programs_definition(name);
    return own != nullptr ? own : loaded_definition(name);
}

// Builds without the GIL, and those that list all objects, have larger object headers.
const PythonLayout* layout_of(std::string_view version) {
    if (!version.starts_with("3.") || definition_of("_Py_MergeZeroLocalRefcount") != nullptr ||
        definition_of("_Py_GetObjects") != nullptr) {
        return nullptr;
    }
    int minor = 0;
    std::from_chars(version.begin() + 2, version.end(), minor);
    return minor >= oldest_python && minor <= newest_python ? &layouts[minor - oldest_python]
                                                            : nullptr;
}

template <class Function>
bool find_function(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(definition_of(name));
    return function != nullptr;
}

}  // namespace

void find_python(PythonLoaded when) {
    const char* (*version)() = nullptr;
    if (python.evaluator != 0 || python.unknown_version != nullptr ||
        !(find_function(version, "Py_GetVersion") || find_function(version, "PyPy_GetVersion"))) {
        return;
    }
    if (when == PythonLoaded::Later) {
        keep_loaded(reinterpret_cast<const void*>(version));
    }
    Text program;
    append_program_path(program);
    python.is_the_program = file_name_of(program.view()).find("python") != std::string_view::npos;

    const auto evaluator = reinterpret_cast<uintptr_t>(definition_of("_PyEval_EvalFrameDefault"));
    python.code_type = reinterpret_cast<uintptr_t>(definition_of("PyCode_Type"));
    const bool has_symbols = evaluator != 0 && python.code_type != 0 &&
                             find_function(python.thread_state, "PyGILState_GetThisThreadState") &&
                             (find_function(python.is_finalizing, "Py_IsFinalizing") ||
                              find_function(python.is_finalizing, "_Py_IsFinalizing"));
    python.layout = has_symbols ? layout_of(version()) : nullptr;
    if (python.layout == nullptr) {
        python.unknown_version = version();
        return;
    }
    python.evaluator = evaluator;
    // A program that has linked the interpreter in keeps its frames, since some are its own.
    const std::optional<Module> module = module_at(evaluator);
    if (module && (python.is_the_program || module->name[0] != '\0')) {
        mark_as_interpreter(*module);
    }
}

}  // namespace waitscope::record
