void plain(long m, long n, const double *a, const double *x, double *y) {
    for (long i = 0; i < m; i++) {
        y[i] = 0;
        for (long j = 0; j < n; j++) y[i] += a[i * n + j] * x[j];
    }
}

void threaded(long m, long n, const double *a, const double *x, double *y, int threads) {
#pragma omp parallel for num_threads(threads) schedule(SCHEDULE)
    for (long i = 0; i < m; i++) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (long j = 0; j < n; j++) sum += a[i * n + j] * x[j];
        y[i] = sum;
    }
}
