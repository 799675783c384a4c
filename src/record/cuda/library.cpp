#include "record/cuda/library.h"

#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>

#include "record/system/loader.h"

namespace waitscope::record::cuda {
namespace {

// These versions of CUDA agree on all that is read of CUPTI's records. Another may not.
constexpr uint64_t oldest_version = 12;
constexpr uint64_t newest_version = 13;

// The newest CUDA that the driver can serve. It answers even while it is being initialised.
uint64_t drivers_version() {
    auto* ask = reinterpret_cast<int (*)(int*)>(loaded_definition("cuDriverGetVersion"));
    int version = 0;
    return ask != nullptr && ask(&version) == 0 && version > 0 ? version / 1000 : newest_version;
}

void* open_version(uint64_t version, int flags) {
    Text name;
    name << "libcupti.so." << version;
    return ::dlopen(name.c_str(), RTLD_NOW | flags);
}

}  // namespace

// The program's own comes first, since two in one process would not work. Otherwise it is the
// newest that the driver serves: a newer CUPTI refuses to start, and an older one may not know the
// GPU.
void* open_cupti(Text& why_not) {
    const LoaderCall loader_call;
    for (uint64_t version = newest_version; version >= oldest_version; --version) {
        if (void* library = open_version(version, RTLD_NOLOAD)) {
            return library;
        }
    }
    const uint64_t best = std::min(drivers_version(), newest_version);
    for (uint64_t version = best; version >= oldest_version; --version) {
        void* library = open_version(version, 0);
        if (library == nullptr && version == CUDA_VERSION / 1000) {
            library = ::dlopen(WAITSCOPE_CUPTI_LIBRARY, RTLD_NOW);
        }
        if (library != nullptr) {
            return library;
        }
    }
    if (best < oldest_version) {
        why_not << "the driver is for CUDA " << best << ", and waitscope needs 12 or later";
    } else {
        why_not << "libcupti.so." << best << ", which fits the driver, is not on LD_LIBRARY_PATH";
    }
    return nullptr;
}

}  // namespace waitscope::record::cuda
