#pragma once

#include <cstdint>

#include "base/file.h"
#include "timing.h"

namespace waitscope::bench {

// A halo exchange around a ring. In each step a rank has 30 events of computation, which vary in
// length at random, then 2 Irecv, 2 Isend and a Waitall; every tenth step ends in an Allreduce.
void write_ring(const Path& directory, uint32_t ranks, uint64_t events);

// Five ranks go through many functions, each of which works for a random time and then calls
// MPI_Barrier.
void write_many_paths(const Path& directory, uint32_t call_paths, uint64_t waits);

// Reads every event with libotf2, on one thread and with no callbacks. Returns their number.
uint64_t read_with_libotf2(const Path& anchor);

void benchmark_analysis(const Path& scratch, Scorecard& scorecard);
void benchmark_formats(const Path& scratch, Scorecard& scorecard);
void benchmark_imports(const Path& scratch, Scorecard& scorecard);
void benchmark_scaling(const Path& scratch, Scorecard& scorecard);
void benchmark_predictions(const Path& scratch, Scorecard& scorecard);
void benchmark_report(const Path& scratch, Scorecard& scorecard);
void benchmark_queries(const Path& scratch, Scorecard& scorecard);
void benchmark_status(const Path& scratch, Scorecard& scorecard);
void benchmark_recording(const Path& scratch, Scorecard& scorecard);

}  // namespace waitscope::bench
