void convolve(long h, long w, long side, const float *image, const float *filter, float *out) {
#pragma omp parallel for
    for (long at = 0; at < h * w; at++) {
        const float *corner = image + at / w * (w + side - 1) + at % w;
        double sum = 0;
        for (long i = 0; i < side; i++)
            for (long j = 0; j < side; j++)
                sum += (double)filter[i * side + j] * corner[i * (w + side - 1) + j];
        out[at] = (float)sum;
    }
}
