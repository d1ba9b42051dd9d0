#include "harness/drivers/bench/shim.h"

#include <benchmark/benchmark.h>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

namespace {

// Any one batch passes this, so the library never comes back for more. From 1.8 on, which brought
// State::skipped, a time needs its unit; before, it must have none.
template <class State> auto least_time(State *state) -> decltype(state->skipped(), std::string()) {
    return "1e-15s";
}
[[maybe_unused]] std::string least_time(const void *) { return "1e-15"; }

[[noreturn]] void refuse_value() {
    std::fputs("gputune: a --benchmark_ flag, such as format, out_format, time_unit or color, has "
               "a value that Google Benchmark does not take; see "
               "gputune bench --help\n",
               stderr);
    std::_Exit(2);
}

// Gives the first word that the library does not know. From 1.7 on it can warm up, which the
// harness does itself, and can be told what to do about a bad value.
template <class Word>
auto initialize(std::vector<Word> words, int)
    -> decltype(benchmark::Initialize(nullptr, words.data(), refuse_value), Word()) {
    static char no_warm_up[] = "--benchmark_min_warmup_time=0";
    words.insert(words.begin() + 1, no_warm_up);
    int left = static_cast<int>(words.size()) - 1;
    benchmark::Initialize(&left, words.data(), refuse_value);
    return left > 1 ? words[1] : nullptr;
}

// Before, a bad value makes it print its help and exit as if all were well.
template <class Word> Word initialize(std::vector<Word> words, long) {
    static bool is_reading = true;
    const auto on_exit = [] {
        if (is_reading) refuse_value();
    };
    if (std::atexit(on_exit) != 0) std::abort();
    int left = static_cast<int>(words.size()) - 1;
    benchmark::Initialize(&left, words.data());
    is_reading = false;
    return left > 1 ? words[1] : nullptr;
}

// The library has no way to be told to stop.
struct Stop {};

void repeat(benchmark::State &state, const shim_steps *steps, void *context) {
    const int64_t iterations = steps->begin(context);
    while (iterations > 0 && state.KeepRunningBatch(iterations)) {
        for (int64_t i = 0; i < iterations; i++) {
            const double seconds = steps->iterate(context);
            if (std::isnan(seconds)) break;
            state.SetIterationTime(seconds);
        }
    }
    const shim_summary summary = steps->end(context);
    if (summary.ends_all) throw Stop();
    if (summary.failure) {
        state.SkipWithError(summary.failure);
        return;
    }
    using benchmark::Counter;
    state.counters["flops"] = Counter(summary.flops, Counter::kIsIterationInvariantRate);
    state.counters["bytes"] = Counter(summary.bytes, Counter::kIsIterationInvariantRate);
    state.counters["median_s"] = summary.median_s;
}

} // namespace

const char *shim_start(char *const *flags, int count) {
    static char program[] = "gputune"; // the library keeps this pointer
    std::string min_time =
        "--benchmark_min_time=" + least_time(static_cast<benchmark::State *>(nullptr));
    std::vector<char *> words{program, min_time.data()};
    words.insert(words.end(), flags, flags + count);
    words.push_back(nullptr);
    return initialize(words, 0);
}

const char *shim_filter(void) {
    static const std::string filter = benchmark::GetBenchmarkFilter();
    return filter.c_str();
}

void shim_add_context(const char *name, const char *value) {
    benchmark::AddCustomContext(name, value);
}

void shim_register(const char *name, const shim_steps *steps, void *context) {
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library owns it
    benchmark::RegisterBenchmark(name, repeat, steps, context)->UseManualTime();
}

void shim_run(void) {
    try {
        benchmark::RunSpecifiedBenchmarks();
    } catch (const Stop &) {
        std::fflush(stdout);
    }
    benchmark::ClearRegisteredBenchmarks();
    benchmark::Shutdown();
}
