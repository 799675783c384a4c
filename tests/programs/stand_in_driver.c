/* All that the recorder asks of the CUDA driver. The test gives the answer. */
#include <stdlib.h>

int cuDriverGetVersion(int* version) {
    const char* wanted = getenv("DRIVER_VERSION");
    *version = wanted == NULL ? 0 : (int)strtol(wanted, NULL, 10);
    return 0;
}
