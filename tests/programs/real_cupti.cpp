// Calls the recorder's hook as the driver would, on a machine that may have no driver.

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

int main() {
    const char* path = std::getenv("CUDA_INJECTION64_PATH");
    void* hook =
        path == nullptr ? nullptr : ::dlsym(::dlopen(path, RTLD_NOW), "InitializeInjection");
    std::printf("%d\n", hook == nullptr ? -1 : reinterpret_cast<int (*)()>(hook)());
}
