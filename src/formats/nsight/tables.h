#pragma once

#include "formats/nsight/mpi_communicators.h"

// A reader for each group of an export's tables. Any table may be missing.
namespace waitscope::formats::nsight {

// A call to CUDA: its process and its correlation id.
using CallKey = std::pair<ProcessNumber, otf2::StackId>;

void read_mpi_calls(Export& source, Communicators& communicators);

// Returns the calls that only ask whether work is done, in order.
std::vector<CallKey> read_cuda_calls(Export& source);
// Kernels, copies, fills and graphs, and what waits for them.
void read_devices(Export& source, const std::vector<CallKey>& queries);

// NVTX's ranges, and the calls of cuBLAS and cuDNN.
void read_ranges(Export& source);
void read_system_calls(Export& source);

}  // namespace waitscope::formats::nsight
