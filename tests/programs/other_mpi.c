/* Handles are integers here, and would crash wrappers that were made for Open MPI. */
int MPI_Init(const int* argc, char*** argv) {
    return argc == 0 && argv == 0 ? 0 : 1;
}

int MPI_Sendrecv(long a, int b, int c, int d, int e, long f, int g, int h, int i, int j, int k,
                 long l) {
    return (int)(a + b + c + d + e + f + g + h + i + j + k * l);
}
