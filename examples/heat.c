/* Heat flows along a rod whose first quarter reacts chemically, which is costly to compute.
 * Each rank gets an equal length of the rod, so the first rank has most of the work.
 * `heat balanced` shares the rod out by cost instead. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 40000, REACTING_CELLS = CELLS / 4, STEPS = 300, REACTION_TERMS = 60 };

/* The cells of one rank, between two ghost cells that mirror its neighbours' edges. */
typedef struct {
    int first;
    int count;
    double* now;
    double* next;
} Piece;

static int first_cell(int rank, int ranks, int balanced) {
    if (!balanced || rank == ranks) {
        return (int)((long)CELLS * rank / ranks);
    }
    return (int)((long)REACTING_CELLS * rank / ranks); /* The rest costs next to nothing. */
}

__attribute__((noinline)) static void exchange_edges(Piece* piece, int rank, int ranks) {
    const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    const int right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
    double* cells = piece->now;
    MPI_Request requests[4];
    MPI_Irecv(&cells[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&cells[piece->count + 1], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&cells[1], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&cells[piece->count], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

__attribute__((noinline)) static void diffuse(Piece* piece) {
    double* old = piece->now;
    for (int i = 1; i <= piece->count; ++i) {
        piece->next[i] = old[i] + 0.25 * (old[i - 1] - 2 * old[i] + old[i + 1]);
    }
    piece->now = piece->next;
    piece->next = old;
}

__attribute__((noinline)) static void react(Piece* piece) {
    for (int i = 1; i <= piece->count && piece->first + i <= REACTING_CELLS; ++i) {
        for (int term = 1; term <= REACTION_TERMS; ++term) {
            piece->now[i] += 1e-4 * exp(-term / (1 + piece->now[i]));
        }
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int balanced = argc > 1 && strcmp(argv[1], "balanced") == 0;

    Piece piece;
    piece.first = first_cell(rank, ranks, balanced);
    piece.count = first_cell(rank + 1, ranks, balanced) - piece.first;
    piece.now = calloc(piece.count + 2, sizeof(double));
    piece.next = calloc(piece.count + 2, sizeof(double));
    for (int step = 0; step < STEPS; ++step) {
        exchange_edges(&piece, rank, ranks);
        diffuse(&piece);
        react(&piece);
    }

    double own = 0;
    double heat = 0;
    for (int i = 1; i <= piece.count; ++i) {
        own += piece.now[i];
    }
    MPI_Reduce(&own, &heat, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        printf("heat after %d steps: %.3f\n", STEPS, heat);
    }
    free(piece.now);
    free(piece.next);
    MPI_Finalize();
    return 0;
}
