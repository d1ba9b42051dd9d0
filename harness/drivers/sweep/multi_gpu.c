#include "harness/drivers/sweep/multi_gpu.h"

#include "harness/store/store.h"
#include "harness/util/process_pool.h"

typedef struct multi_gpu {
    const gt_registry *registry;
    const strings *plugins;
    cases *list;
    const sweep_options *options;
    gpu_list gpus;
} multi_gpu;

shard multi_gpu_share(const gpu_list *gpus, int index) {
    shard part = {0, 0};
    for (int i = 0; i < gpus->count; i++) {
        part.count += gpus->model[i] == gpus->model[index];
        part.index += gpus->model[i] == gpus->model[index] && i < index;
    }
    return part;
}

static gt_status sweep_card(int index, void *context, gt_error *error) {
    const multi_gpu *f = context;
    session worker;
    GT_TRY(cases_keep_shard(f->list, multi_gpu_share(&f->gpus, index), error));
    gt_status status = session_open(&worker, index, f->plugins, error);
    if (status == GT_OK) status = sweep_run(f->registry, &worker, f->list, f->options, error);
    session_close(&worker);
    return status;
}

gt_status multi_gpu_run(const gt_registry *registry, session *worker, cases *list,
                        const sweep_options *options, gt_error *error) {
    reply got;
    GT_TRY(session_request(worker, ASK_GPUS, "", &got, error));
    if (got.gpus.count < 2) return sweep_run(registry, worker, list, options, error);
    if (options->refinements)
        return GT_FAIL(error, GT_INVALID,
                       "--refine needs a case's neighbours, which other GPUs may have; sweep "
                       "without it, and then refine with --device N");
    session_close(worker);
    fprintf(stderr, "%d GPUs share the host, so CPU variants race on a part of its cores.\n",
            got.gpus.count);

    /* A database that cannot be used is refused once, and a new one is made once. */
    store *db = NULL;
    GT_TRY(store_open(options->database, true, &db, error));
    GT_TRY(store_close(db, GT_OK, error));
    return process_pool_run(got.gpus.count, "GPU", sweep_card,
                            &(multi_gpu){registry, worker->plugins, list, options, got.gpus},
                            error);
}
