void relax(long n, double *u) {
    const long pitch = n + 2;
    for (long colour = 0; colour < 2; colour++)
        for (long y = 1; y <= n; y++)
            for (long x = 1; x <= n; x++) {
                double *at = u + y * pitch + x;
                if ((x + y) % 2 == colour) *at = (at[-1] + at[1] + at[-pitch] + at[pitch]) / 4;
            }
}
