#include "harness/definitions/language/c_types.h"

#include <string.h>

/* Each name is between bars. A vector's name is a stem and then its number of lanes. */
static const struct {
    const char *cuda, *host, *header, *names, *stems;
} types[] = {
    [GT_F32] = {"float", NULL, NULL, "|float|", "|float|"},
    [GT_F64] = {"double", NULL, NULL, "|double|", "|double|"},
    [GT_C64] = {"float2", "float _Complex", NULL, "|float _Complex|cuComplex|cuFloatComplex|", ""},
    [GT_C128] = {"double2", "double _Complex", NULL, "|double _Complex|cuDoubleComplex|", ""},
    [GT_F16] = {"__half", "_Float16", "cuda_fp16.h", "|__half|half|_Float16|", "|__half|half|"},
    [GT_BF16] = {"__nv_bfloat16", "__bf16", "cuda_bf16.h",
                 "|__nv_bfloat16|nv_bfloat16|__bf16|std::bfloat16_t|",
                 "|__nv_bfloat16|nv_bfloat16|"},
    [GT_E4M3] = {"__nv_fp8_e4m3", "unsigned char", "cuda_fp8.h", "|__nv_fp8_e4m3|", ""},
    [GT_E5M2] = {"__nv_fp8_e5m2", "unsigned char", "cuda_fp8.h", "|__nv_fp8_e5m2|", ""},
    [GT_I8] = {"signed char", NULL, NULL, "|signed char|char|int8_t|", "|char|"},
    [GT_I16] = {"short", NULL, NULL, "|short|short int|int16_t|", "|short|"},
    [GT_I32] = {"int", NULL, NULL, "|int|signed|signed int|int32_t|", "|int|"},
    [GT_I64] = {"long long", NULL, NULL,
                "|long|long int|long long|long long int|int64_t|ptrdiff_t|ssize_t|",
                "|long|longlong|"},
    [GT_U8] = {"unsigned char", NULL, NULL, "|unsigned char|uint8_t|bool|_Bool|std::byte|",
               "|uchar|"},
    [GT_U16] = {"unsigned short", NULL, NULL, "|unsigned short|uint16_t|", "|ushort|"},
    [GT_U32] = {"unsigned", NULL, NULL, "|unsigned|unsigned int|uint|uint32_t|", "|uint|"},
    [GT_U64] = {"unsigned long long", NULL, NULL,
                "|unsigned long|unsigned long int|unsigned long long|unsigned long long int|"
                "uint64_t|size_t|",
                "|ulong|ulonglong|"},
};

static bool is_among(const char *names, const char *name, size_t length) {
    for (const char *bar = strchr(names, '|'); bar; bar = strchr(bar + 1, '|'))
        if (strncmp(bar + 1, name, length) == 0 && bar[1 + length] == '|') return true;
    return false;
}

c_type c_type_named(const char *name) {
    /* CUDA marks some vectors with their alignment, as in double4_32a. */
    const char *mark = strrchr(name, '_');
    const size_t length = mark && (strcmp(mark, "_16a") == 0 || strcmp(mark, "_32a") == 0)
                              ? (size_t)(mark - name)
                              : strlen(name);
    if (strncmp(name, "__nv_fp8x", strlen("__nv_fp8x")) == 0 && mark)
        return (c_type){gt_dtype_named(mark + 1), name[strlen("__nv_fp8x")] == '4' ? 4 : 2};
    /* In any namespace: the standard library's, Thrust's and CUDA's are laid out alike. */
    if (length > 0 && strstr(name, "complex<float>")) return (c_type){GT_C64, 1};
    if (length > 0 && strstr(name, "complex<double>")) return (c_type){GT_C128, 1};
    for (gt_dtype dtype = 0; length > 0 && dtype < sizeof types / sizeof *types; dtype++) {
        if (strcmp(name, gt_dtype_name(dtype)) == 0 || is_among(types[dtype].names, name, length))
            return (c_type){dtype, 1};
        if (strchr("1234", name[length - 1]) && is_among(types[dtype].stems, name, length - 1))
            return (c_type){dtype, name[length - 1] - '0'};
    }
    return (c_type){GT_UNKNOWN_DTYPE, 1};
}

const char *c_type_spelling(gt_dtype dtype, language in) {
    if (in == LANGUAGE_CXX && gt_dtype_is_complex(dtype))
        return dtype == GT_C64 ? "std::complex<float>" : "std::complex<double>";
    return in != LANGUAGE_CUDA && types[dtype].host ? types[dtype].host : types[dtype].cuda;
}

const char *c_type_header(gt_dtype dtype, language in) {
    if (in == LANGUAGE_CXX && gt_dtype_is_complex(dtype)) return "complex";
    return in == LANGUAGE_CUDA ? types[dtype].header : NULL;
}
