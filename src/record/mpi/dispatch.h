#pragma once

#include <string_view>

#include "record/mpi/functions.h"

// MPI libraries differ in their types and constants, so the exported functions only pass their
// arguments on: to the wrappers for the library that is loaded, or to the library itself.
//
// The PMPI names are exported too. Fortran's bindings call those, with their arguments already
// converted, so they need no wrappers of their own. A call within a call is not recorded.
namespace waitscope::record::mpi {

// For a wrapper: what the program would have called without us. That is the library, or another
// tool in front of it.
extern constinit thread_local void* intended_function;
// The library's own.
extern constinit FunctionTable profiling_functions;

// A symbol of the MPI library as the program sees it, or null.
void* library_symbol(const char* name);

// Sends calls of `function` to `wrapper` from now on.
void route(Function function, void* wrapper);
// From now on, a call of a function that has no wrapper is a loss.
void end_routing();

// Each of these routes MPI_Init to its wrappers and returns true, if the library is its own.
namespace open_mpi {
bool attach(std::string_view soname);
}
namespace mpich {
bool attach(std::string_view soname);
}

}  // namespace waitscope::record::mpi
