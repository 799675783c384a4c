#include <stdio.h>

int MPI_Init(const int* argc, char*** argv);
int MPI_Sendrecv(long a, int b, int c, int d, int e, long f, int g, int h, int i, int j, int k,
                 long l);

int main(void) {
    const int status = MPI_Init(0, 0);
    printf("%d\n", MPI_Sendrecv(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -11, 12));
    return status;
}
