/* Built with -finstrument-functions. */
#include <setjmp.h>

#include "work.h"

static jmp_buf target;

FUNCTION static void tiny(void) {
    STAY();
}

FUNCTION static void leaf(void) {
    STAY();
}

FUNCTION static void step(void) {
    leaf();
    leaf();
}

FUNCTION static void descend(int depth, int jumps) {
    if (depth > 1) {
        descend(depth - 1, jumps);
    } else if (jumps) {
        longjmp(target, 1);
    }
}

int main(int argc, char** argv) {
    for (int round = 0; round < 10; ++round) {
        step();
    }
    if (setjmp(target) == 0) {
        descend(5, 1);
    }
    descend(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 1, 0);
    for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 0; calls > 0; --calls) {
        tiny();
    }
    leaf();
    return 0;
}
