#include "harness/library/inputs/matio_library.h"

#include <dlfcn.h>
#include <string.h>

const matio_type matio_types[] = {
    {GT_F64, MAT_C_DOUBLE, MAT_T_DOUBLE},
    {GT_F32, MAT_C_SINGLE, MAT_T_SINGLE},
    {GT_I8, MAT_C_INT8, MAT_T_INT8},
    {GT_U8, MAT_C_UINT8, MAT_T_UINT8},
    {GT_I16, MAT_C_INT16, MAT_T_INT16},
    {GT_U16, MAT_C_UINT16, MAT_T_UINT16},
    {GT_I32, MAT_C_INT32, MAT_T_INT32},
    {GT_U32, MAT_C_UINT32, MAT_T_UINT32},
    {GT_I64, MAT_C_INT64, MAT_T_INT64},
    {GT_U64, MAT_C_UINT64, MAT_T_UINT64},
    {GT_UNKNOWN_DTYPE, MAT_C_EMPTY, MAT_T_UNKNOWN},
};

static _Thread_local char complaint[160];
static _Thread_local bool has_complaint;

/* matio sends HDF5's errors here too. */
static void note_complaint(int level, char *message) {
    if (has_complaint || level > (MATIO_LOG_LEVEL_CRITICAL)) return;
    snprintf(complaint, sizeof complaint, "%.*s", (int)strcspn(message, "\n"), message);
    has_complaint = true;
}

const char *matio_take_complaint(void) {
    const bool had = has_complaint;
    has_complaint = false;
    return had ? complaint : NULL;
}

gt_status matio_find(const matio *from, const char *name, void *pointer, gt_error *error) {
    void *symbol = dlsym(from->library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol ? GT_OK : GT_FAIL(error, GT_INVALID, "this build of matio lacks %s", name);
}

gt_status matio_load(matio *out, gt_error *error) {
    /* The newest first. The calls and structs that we use are the same in 11 and in 14. */
    static const char *const names[] = {"libmatio.so.14", "libmatio.so.13", "libmatio.so.12",
                                        "libmatio.so.11", NULL};
    *out = (matio){0};
    for (const char *const *name = names; *name && !out->library; name++)
        out->library = dlopen(*name, RTLD_LAZY);
    if (!out->library)
        return GT_FAIL(error, GT_INVALID,
                       ".mat files need the library matio (%.200s): install it, as with `apt "
                       "install libmatio-dev`, or use .npz",
                       dlerror());
#define FIND(name) GT_TRY(matio_find(out, #name, &out->name, error));
    MATIO_CALLS(FIND)
#undef FIND
    (void)matio_take_complaint();
    /* Only later releases of matio declare the message const. */
    return out->Mat_LogInitFunc("gputune", (void *)note_complaint) == 0
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "matio's log cannot be set");
}
