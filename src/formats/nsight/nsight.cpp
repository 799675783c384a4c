#include "formats/nsight/nsight.h"

#include "base/text.h"
#include "formats/nsight/tables.h"

namespace waitscope::formats {

// The calls of the system come last, since they are kept only for threads that matter.
void NsightReader::read(const Path& file) {
    nsight::Export source(file, capture_);
    nsight::read_mpi_calls(source, communicators_);
    nsight::read_devices(source, nsight::read_cuda_calls(source));
    nsight::read_ranges(source);
    nsight::read_system_calls(source);
    source.finish();
}

void NsightReader::finish() {
    const auto [guessed, cancelled] = capture_.mpi.resolve_wildcards();
    if (cancelled > 0) {
        capture_.notes.insert("Nsight Systems does not show MPI_Cancel, so it is assumed for " +
                              counted(cancelled, "receive") + " with a wildcard and no message");
    }
    if (guessed > 0) {
        capture_.notes.insert(
            "Nsight Systems does not say whose message an MPI_Irecv from any source gets, so " +
            counted(guessed, "receive") + " of that kind got the earliest that fits");
    }
}

}  // namespace waitscope::formats
