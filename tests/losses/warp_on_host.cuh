// Lets the device program of a loss run on the host. Each lane of a warp is a coroutine, which
// gives way to the next at each exchange. It goes before that program's text.
#include <ucontext.h>

#define __global__
#define __launch_bounds__(threads)

namespace lanes {
struct {
    int x;
} thread_index, block_index;
ucontext_t scheduler, lane[32];
double posted[2][32];
long exchanges[32];
char stacks[32][1 << 18];

// Two sets of values take turns, since a lane posts its next before the last has read this one.
const double *exchange(double value) {
    double *all = posted[exchanges[thread_index.x]++ % 2];
    all[thread_index.x] = value;
    swapcontext(&lane[thread_index.x], &scheduler);
    return all;
}

// False if the lanes did not all make the same number of exchanges.
bool run_block(void (*body)()) {
    for (int i = 0; i < 32; i++) {
        getcontext(&lane[i]);
        lane[i].uc_stack = {stacks[i], 0, sizeof stacks[i]};
        lane[i].uc_link = &scheduler;
        makecontext(&lane[i], body, 0);
        exchanges[i] = 0;
    }
    for (long round = 0; exchanges[0] == round; round++) {
        for (thread_index.x = 0; thread_index.x < 32; thread_index.x++)
            swapcontext(&scheduler, &lane[thread_index.x]);
        for (long made : exchanges)
            if (made != exchanges[0]) return false;
    }
    return true;
}
} // namespace lanes

#define threadIdx lanes::thread_index
#define blockIdx lanes::block_index

double __shfl_xor_sync(unsigned, double value, int mask) {
    return lanes::exchange(value)[threadIdx.x ^ mask];
}

double __shfl_up_sync(unsigned, double value, int distance) {
    const double *all = lanes::exchange(value);
    return threadIdx.x < distance ? value : all[threadIdx.x - distance];
}

bool __any_sync(unsigned, bool vote) {
    const double *all = lanes::exchange(vote);
    for (int i = 0; i < 32; i++) vote = vote || all[i];
    return vote;
}

// This goes after the program's text.
#define LAUNCHER                                                                                   \
    extern "C" __attribute__((visibility("default"))) bool launch(const own_fits *f, int blocks) { \
        static const own_fits *given;                                                              \
        given = f;                                                                                 \
        for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++)                                    \
            if (!lanes::run_block([] { gt_fit(*given); })) return false;                           \
        return true;                                                                               \
    }
