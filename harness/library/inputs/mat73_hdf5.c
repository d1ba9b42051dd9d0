#include "harness/library/inputs/mat73_hdf5.h"

#include "harness/library/inputs/source.h"

/* HDF5's headers differ in place from system to system, so this declares the little that it uses,
 * as it has been since version 1.10. A handle is negative after a failure; 0 is each default. */
typedef int64_t handle;
enum { SOFT_CONVERSION = 1, CONVERSION_INIT = 0 };
typedef int conversion(handle from, handle to, const int *command, size_t count, size_t stride,
                       size_t background_stride, void *values, void *background, handle properties);

/* A conversion gets no context, so it finds its calls here. */
static _Thread_local struct {
    const handle *text_type;
    int (*add_conversion)(int kind, const char *name, handle from, handle to, conversion *call);
    int (*remove_conversion)(int kind, const char *name, handle from, handle to, conversion *call);
    size_t (*size_of)(handle type);
    handle (*open_file)(const char *path, unsigned access, handle properties);
    handle (*open_dataset)(handle file, const char *name, handle properties);
    handle (*space_of)(handle dataset);
    handle (*type_of)(handle dataset);
    int64_t (*count_points)(handle space);
    int (*find_member)(handle type, const char *name);
    int (*close)(handle any);
} hdf5;

static gt_status find_calls(const matio *library, gt_error *error) {
    const struct {
        const char *name;
        void *pointer;
    } calls[] = {
        {"H5T_C_S1_g", &hdf5.text_type},
        {"H5Tregister", &hdf5.add_conversion},
        {"H5Tunregister", &hdf5.remove_conversion},
        {"H5Tget_size", &hdf5.size_of},
        {"H5Fopen", &hdf5.open_file},
        {"H5Dopen2", &hdf5.open_dataset},
        {"H5Dget_space", &hdf5.space_of},
        {"H5Dget_type", &hdf5.type_of},
        {"H5Sget_simple_extent_npoints", &hdf5.count_points},
        {"H5Tget_member_index", &hdf5.find_member},
        {"H5Idec_ref", &hdf5.close},
    };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        GT_TRY(matio_find(library, calls[i].name, calls[i].pointer, error));
    return GT_OK;
}

/* Takes on only texts of one size. HDF5 converts in place, so there is then nothing to do. */
static int leave_text(handle from, handle to, const int *command, size_t count, size_t stride,
                      size_t background_stride, void *values, void *background, handle properties) {
    (void)count, (void)stride, (void)background_stride, (void)values, (void)background,
        (void)properties;
    if (*command != CONVERSION_INIT) return 0;
    return hdf5.size_of && hdf5.size_of(from) == hdf5.size_of(to) ? 0 : -1;
}

gt_status hdf5_keep_text_whole(const matio *library, gt_error *error) {
    GT_TRY(find_calls(library, error));
    return hdf5.add_conversion(SOFT_CONVERSION, "gputune", *hdf5.text_type, *hdf5.text_type,
                               leave_text) >= 0
               ? GT_OK
               : GT_FAIL(error, GT_FAILED, "HDF5 refuses a conversion of text");
}

void hdf5_restore_text(void) {
    /* It fails only on arguments that are not valid. */
    (void)hdf5.remove_conversion(SOFT_CONVERSION, "gputune", -1, -1, leave_text);
}

/* Nothing is written, so a failure loses nothing. */
static void release(handle any) {
    if (any >= 0) (void)hdf5.close(any);
}

static handle open_part(handle file, const char *name, const char *part) {
    char path[512];
    snprintf(path, sizeof path, "%s%s", name, part);
    return hdf5.open_dataset(file, path, 0);
}

/* 0 if there is no such dataset, as in a matrix of zeros. */
static double count_elements(handle file, const char *name, const char *part) {
    const handle dataset = open_part(file, name, part),
                 space = dataset < 0 ? -1 : hdf5.space_of(dataset);
    const uint64_t count = space < 0 ? 0 : (uint64_t)hdf5.count_points(space);
    release(space);
    release(dataset);
    return (double)count;
}

static bool has_matlabs_parts(handle file, const char *name, const char *part) {
    const handle dataset = open_part(file, name, part),
                 type = dataset < 0 ? -1 : hdf5.type_of(dataset);
    const bool has_both =
        type >= 0 && hdf5.find_member(type, "real") >= 0 && hdf5.find_member(type, "imag") >= 0;
    release(type);
    release(dataset);
    return has_both;
}

gt_status hdf5_check_variable(const char *path, const matvar_t *variable, gt_error *error) {
    const bool is_sparse = variable->class_type == MAT_C_SPARSE;
    const char *name = variable->name;
    const handle file = hdf5.open_file(path, 0, 0);
    if (file < 0) return GT_FAIL(error, GT_INVALID, "HDF5 cannot open it");
    const double elements = !is_sparse ? 0
                                       : count_elements(file, name, "/data") +
                                             count_elements(file, name, "/ir") +
                                             count_elements(file, name, "/jc");
    const bool is_sound =
        !variable->isComplex || has_matlabs_parts(file, name, is_sparse ? "/data" : "");
    release(file);
    (void)matio_take_complaint(); /* of a dataset that is not there */
    if (!is_sound)
        return GT_FAIL(error, GT_INVALID,
                       "its elements are records; in a .mat file, the parts of a complex number "
                       "must be named real and imag");
    return source_check_bytes("the array inflates to", 8 * elements, error);
}
