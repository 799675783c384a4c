/* Sends to itself until it is killed. The file "progress" holds its process id and the number of
 * messages that it has finished, as two 64-bit words. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common.h"

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const int file = open("progress", O_RDWR | O_CREAT, 0600);
    REQUIRE(ftruncate(file, 16) == 0);
    volatile uint64_t* progress = mmap(NULL, 16, PROT_WRITE, MAP_SHARED, file, 0);
    progress[0] = getpid();
    for (int value = 0; progress[1] < 20000000; ++progress[1]) {
        MPI_Sendrecv_replace(&value, 1, MPI_INT, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    sleep_ms(60000);
    return 1;
}
