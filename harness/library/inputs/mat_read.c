#include "harness/library/inputs/mat.h"

#include "harness/library/inputs/listing.h"
#include "harness/library/inputs/mat5_scan.h"
#include "harness/library/inputs/mat73_hdf5.h"
#include "harness/library/inputs/sparse.h"

#include <string.h>

typedef struct reader {
    const array_source *from;
    matio library;
    mat_t *file;
    bool is_hdf5;
    matvar_t *variable; /* the one that was asked for */
    int index;          /* its place in the file */
    gt_error *error;
} reader;

static gt_status cannot_read(const reader *r, const char *complaint) {
    return GT_FAIL(r->error, GT_INVALID, "the file is truncated or damaged (matio: %s)",
                   complaint ? complaint : "no reason");
}

/* A sparse matrix has one class, whatever the type of its values. */
static gt_dtype number_of(const matvar_t *v) {
    const matio_type *row = matio_types;
    while (
        row->dtype != GT_UNKNOWN_DTYPE &&
        (v->class_type == MAT_C_SPARSE ? row->type != v->data_type : row->class != v->class_type))
        row++;
    return row->dtype;
}

/* What the variable is, unless it is a dense array of numbers. */
static const char *note_on(const matvar_t *v) {
    switch (v->class_type) {
    case MAT_C_SPARSE:
        return "sparse";
    case MAT_C_STRUCT:
        return "a struct";
    case MAT_C_CELL:
        return "a cell array";
    case MAT_C_CHAR:
        return "text";
    default:
        return number_of(v) == GT_UNKNOWN_DTYPE ? "an object" : NULL;
    }
}

static stored_array header_of(const matvar_t *v) {
    stored_array out = {.number = v->class_type == MAT_C_SPARSE ? GT_F64 : number_of(v),
                        .is_complex = v->isComplex != 0,
                        .fortran_order = true,
                        .is_matlab = true};
    for (; v->dims && out.rank < v->rank && out.rank < GT_MAX_FILE_RANK; out.rank++)
        out.shape[out.rank] =
            v->dims[out.rank] > INT64_MAX ? INT64_MAX : (int64_t)v->dims[out.rank];
    return out;
}

/* Reads only headers. MATLAB keeps its objects' data in a variable that has no name. */
static gt_status find_variable(reader *r) {
    const char *wanted = r->from->name;
    listing list = {0};
    for (int index = 0; !(wanted && r->variable); index++) {
        (void)matio_take_complaint(); /* of other variables */
        matvar_t *v = r->library.Mat_VarReadNextInfo(r->file);
        const char *complaint = v ? NULL : matio_take_complaint();
        if (complaint)
            return GT_FAIL(
                r->error, GT_INVALID,
                "matio stops at variable %d of the file (%s), which is damaged or is of a kind "
                "that it cannot read, such as a function handle; save only the arrays",
                index + 1, complaint);
        if (!v) break;
        const bool has_name = v->name && v->name[0];
        const stored_array header = header_of(v);
        if (has_name) listing_add(&list, v->name, &header, note_on(v));
        if (has_name && (wanted ? strcmp(v->name, wanted) == 0 : !r->variable)) {
            r->variable = v;
            r->index = index;
        } else {
            r->library.Mat_VarFree(v);
        }
    }
    return r->variable && (wanted || list.count == 1) ? GT_OK
                                                      : listing_refuse(&list, r->from, r->error);
}

static void point_at(const matvar_t *v, const void *data, stored_array *out) {
    const mat_complex_split_t *parts = data;
    out->step = gt_dtype_size(out->number);
    out->real = v->isComplex && parts ? parts->Re : data;
    out->imaginary = v->isComplex && parts ? parts->Im : NULL;
}

static stored_array index_list(const mat_uint32_t *indices, mat_uint32_t count) {
    return (stored_array){.number = GT_U32,
                          .rank = 1,
                          .shape = {indices ? count : 0},
                          .real = (const unsigned char *)indices,
                          .step = sizeof *indices};
}

static gt_status convert_sparse(const reader *r, array_contents *out) {
    const mat_sparse_t *csc = r->variable->data;
    sparse_arrays parts = {.format = CSC,
                           .rows = out->array.shape[0],
                           .columns = out->array.shape[1],
                           .values = {.number = number_of(r->variable),
                                      .is_complex = out->array.is_complex,
                                      .is_matlab = true,
                                      .rank = 1},
                           .outer = index_list(csc->jc, csc->njc),
                           .indices = index_list(csc->ir, csc->nir)};
    point_at(r->variable, csc->data, &parts.values);
    if (parts.values.real && (parts.values.imaginary || !parts.values.is_complex))
        parts.values.shape[0] = csc->ndata;
    return sparse_to_csr(&parts, &out->csr, r->error);
}

static gt_status read_data(reader *r, array_contents *out) {
    if (!r->is_hdf5) GT_TRY(mat_check_variable(r->from->path, r->index, r->error));
    const int code = r->library.Mat_VarReadDataAll(r->file, r->variable);
    const char *complaint = matio_take_complaint();
    if (code != 0 || complaint || !r->variable->data) return cannot_read(r, complaint);
    if (out->is_sparse) return convert_sparse(r, out);
    if ((double)r->variable->nbytes * (out->array.is_complex ? 2 : 1) != stored_bytes(&out->array))
        return cannot_read(r, "the data does not match the shape");
    point_at(r->variable, r->variable->data, &out->array);
    out->owner = r->variable;
    out->release = (void (*)(void *))r->library.Mat_VarFree;
    r->variable = NULL;
    return GT_OK;
}

static gt_status read_variable(reader *r, bool with_data, array_contents *out) {
    GT_TRY(find_variable(r));
    const matvar_t *v = r->variable;
    out->is_sparse = v->class_type == MAT_C_SPARSE;
    out->array = header_of(v);
    if (!out->is_sparse && note_on(v))
        return GT_FAIL(
            r->error, GT_INVALID, "%s is %s, not an array of numbers; %s", v->name, note_on(v),
            v->class_type == MAT_C_STRUCT ? "save's option -struct makes a variable of each field"
                                          : "save the numbers as a variable of their own");
    if (out->array.rank != v->rank || v->rank < 2 || (out->is_sparse && v->rank != 2))
        return GT_FAIL(r->error, GT_INVALID, "it has %d dimensions, and may have from 2 to %d",
                       v->rank, out->is_sparse ? 2 : GT_MAX_FILE_RANK);
    if (!out->is_sparse)
        GT_TRY(source_check_bytes("the array inflates to", stored_bytes(&out->array), r->error));
    if (r->is_hdf5) GT_TRY(hdf5_check_variable(r->from->path, v, r->error));
    return with_data ? read_data(r, out) : GT_OK;
}

static gt_status read_open_file(reader *r, bool with_data, array_contents *out) {
    const char *complaint = matio_take_complaint(); /* it may open a file that HDF5 has refused */
    if (!r->file || complaint) return cannot_read(r, complaint);
    if (r->is_hdf5) GT_TRY(hdf5_keep_text_whole(&r->library, r->error));
    const gt_status status = read_variable(r, with_data, out);
    if (r->is_hdf5) hdf5_restore_text();
    return status;
}

gt_status mat_read(const array_source *from, bool with_data, array_contents *out, gt_error *error) {
    reader r = {.from = from, .error = error};
    GT_TRY(mat_check_file(from->path, &r.is_hdf5, error));
    GT_TRY(matio_load(&r.library, error));
    r.file = r.library.Mat_Open(from->path, MAT_ACC_RDONLY);
    const gt_status status = read_open_file(&r, with_data, out);
    if (r.variable) r.library.Mat_VarFree(r.variable);
    if (r.file) (void)r.library.Mat_Close(r.file); /* read errors were reported as they came */
    return status;
}
