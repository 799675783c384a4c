#pragma once

#include "formats/nsight/mpi_communicators.h"

namespace waitscope::formats {

// Reads what `nsys export --type sqlite` writes: one file for a whole run, or one for each rank.
class NsightReader {
public:
    explicit NsightReader(Capture& capture) : capture_(capture), communicators_(capture.mpi) {}

    void read(const Path& file);
    // After the last file.
    void finish();

private:
    Capture& capture_;
    nsight::Communicators communicators_;
};

}  // namespace waitscope::formats
