/* A search among cuBLASLt's algorithms. A candidate is one of the heuristic's suggestions, as it is
 * or with one setting changed: its tile, stages, splits, cluster or kernel option.
 *
 * Another version of the library makes other suggestions and numbers its kernels anew. So the
 * loaded version is the only value of the parameter `cublas`. A name that was stored under another
 * version, in a database or any kind of table, then names no candidate. */
#include <gputune/registry.h>

#include "variants/matmul/lt.h"

#include <string.h>

enum { SUGGESTIONS = 8, SUGGESTIONS_CHANGED = 2, MOST_STAGES = 64, MOST_OPTIONS = 16 };

/* In the order of their parameters, which come after the first two. */
enum { TILE, STAGES, SPLITS, CLUSTER, OPTION, SETTINGS };
enum { VERSION_PARAM, SUGGESTION_PARAM, FIRST_SETTING_PARAM };

#define TILES(X)                                                                                   \
    X(64x8), X(32x32), X(64x32), X(128x32), X(64x64), X(64x128), X(128x64), X(64x256), X(256x64),  \
        X(128x96), X(128x128), X(128x160), X(128x192), X(192x128), X(128x256), X(256x128)
#define CLUSTERS(X) X(1x1x1), X(2x1x1), X(1x2x1), X(2x2x1), X(4x1x1), X(1x4x1), X(4x2x1)
#define NAME_OF(shape) #shape
#define TILE_ID(shape) CUBLASLT_MATMUL_TILE_##shape
#define CLUSTER_ID(shape) CUBLASLT_CLUSTER_SHAPE_##shape

static const gt_param *const params =
    PARAMS({"cublas", "the version of cuBLASLt; results of another are not used", NULL},
           {"suggestion", "which of the heuristic's algorithms",
            NAMES("1", "2", "3", "4", "5", "6", "7", "8")},
           {"tile", "columns by rows of C, for each block", NAMES("same", TILES(NAME_OF))},
           {"stages", "which of the tile's other pipelines", NAMES("same", "1", "2", "3", "4")},
           {"splits", "of k, among blocks", NAMES("same", "1", "2", "3", "4", "8", "16")},
           {"cluster", "blocks that share their loads", NAMES("same", CLUSTERS(NAME_OF))},
           {"option", "which of the algorithm's other kernels for the tile",
            NAMES("same", "1", "2", "3")});

static int count_changes(const gt_candidate *candidate) {
    int changes = 0;
    for (int i = 0; i < SETTINGS; i++) changes += candidate->choice[FIRST_SETTING_PARAM + i] > 0;
    return changes;
}

static bool allows(const gt_candidate *candidate) {
    return count_changes(candidate) <= (candidate->choice[SUGGESTION_PARAM] < SUGGESTIONS_CHANGED);
}

static const cublasLtMatmulAlgoConfigAttributes_t ATTRIBUTES[SETTINGS] = {
    CUBLASLT_ALGO_CONFIG_TILE_ID, CUBLASLT_ALGO_CONFIG_STAGES_ID, CUBLASLT_ALGO_CONFIG_SPLITK_NUM,
    CUBLASLT_ALGO_CONFIG_CLUSTER_SHAPE_ID, CUBLASLT_ALGO_CONFIG_CUSTOM_OPTION};

/* Every CUDA host is little-endian, so a narrower attribute is the start of its uint32_t. */
static size_t size_of(int setting) {
    return setting == CLUSTER ? sizeof(uint16_t) : sizeof(uint32_t);
}

typedef struct search {
    const lt_call *call;
    cublasLtMatmulAlgo_t algorithm;
    uint32_t suggested[SETTINGS], wanted[SETTINGS];
    uint32_t stages[MOST_STAGES]; /* that the algorithm has */
    int stage_count, last_option;
} search;

static gt_status read_algorithm(search *s, gt_error *error) {
    size_t bytes = 0;
    for (int i = 0; i < SETTINGS; i++)
        TRY_CUBLAS(cublasLtMatmulAlgoConfigGetAttribute(&s->algorithm, ATTRIBUTES[i],
                                                        &s->suggested[i], size_of(i), &bytes),
                   error);
    memcpy(s->wanted, s->suggested, sizeof s->wanted);
    TRY_CUBLAS(cublasLtMatmulAlgoCapGetAttribute(&s->algorithm, CUBLASLT_ALGO_CAP_CUSTOM_OPTION_MAX,
                                                 &s->last_option, sizeof s->last_option, &bytes),
               error);
    s->last_option = (int)smaller(s->last_option, MOST_OPTIONS - 1);
    TRY_CUBLAS(cublasLtMatmulAlgoCapGetAttribute(&s->algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS, NULL,
                                                 0, &bytes),
               error);
    if (bytes == 0 || bytes > sizeof s->stages) return GT_OK;
    s->stage_count = (int)(bytes / sizeof *s->stages);
    TRY_CUBLAS(cublasLtMatmulAlgoCapGetAttribute(&s->algorithm, CUBLASLT_ALGO_CAP_STAGES_IDS,
                                                 s->stages, bytes, &bytes),
               error);
    return GT_OK;
}

/* Gives the algorithm the wanted settings. Any refusal means that it has no such kernel. */
static bool takes_wanted(search *s) {
    const lt_call *call = s->call;
    bool takes = true;
    for (int i = 0; i < SETTINGS && takes; i++)
        takes = cublasLtMatmulAlgoConfigSetAttribute(&s->algorithm, ATTRIBUTES[i], &s->wanted[i],
                                                     size_of(i)) == CUBLAS_STATUS_SUCCESS;
    const uint32_t reduction = s->wanted[SPLITS] > 1 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE
                                                     : CUBLASLT_REDUCTION_SCHEME_NONE;
    cublasLtMatmulHeuristicResult_t needs;
    return takes &&
           cublasLtMatmulAlgoConfigSetAttribute(&s->algorithm,
                                                CUBLASLT_ALGO_CONFIG_REDUCTION_SCHEME, &reduction,
                                                sizeof reduction) == CUBLAS_STATUS_SUCCESS &&
           cublasLtMatmulAlgoCheck(call->library->handle, call->operation, call->b, call->a,
                                   call->c, call->c, &s->algorithm,
                                   &needs) == CUBLAS_STATUS_SUCCESS &&
           needs.workspaceSize <= LT_WORKSPACE_BYTES;
}

/* Finds the nth value of STAGES or OPTION, counting from 1, that works and was not suggested. The
 * deepest pipelines, which are listed last, come first. */
static bool takes_other(search *s, int setting, int nth) {
    for (int i = setting == STAGES ? s->stage_count - 1 : s->last_option; i >= 0; i--) {
        s->wanted[setting] = setting == STAGES ? s->stages[i] : (uint32_t)i;
        if (s->wanted[setting] != s->suggested[setting] && takes_wanted(s) && --nth == 0)
            return true;
    }
    s->wanted[setting] = s->suggested[setting];
    return false;
}

static bool takes_change(search *s, const gt_candidate *candidate) {
    static const uint32_t tiles[] = {TILES(TILE_ID)}, clusters[] = {CLUSTERS(CLUSTER_ID)};
    const int *choice = candidate->choice + FIRST_SETTING_PARAM;
    if (choice[STAGES]) return takes_other(s, STAGES, choice[STAGES]);
    if (choice[OPTION]) return takes_other(s, OPTION, choice[OPTION]);
    if (choice[TILE]) s->wanted[TILE] = tiles[choice[TILE] - 1];
    if (choice[SPLITS]) s->wanted[SPLITS] = (uint32_t)gt_candidate_int(candidate, "splits");
    /* An algorithm without clusters would take any, and ignore it. */
    if (choice[CLUSTER] && s->suggested[CLUSTER] != CUBLASLT_CLUSTER_SHAPE_AUTO)
        s->wanted[CLUSTER] = clusters[choice[CLUSTER] - 1];
    if (memcmp(s->wanted, s->suggested, sizeof s->wanted) == 0) return false;
    /* Each tile has only some of the options and pipelines. */
    return takes_wanted(s) ||
           (choice[TILE] && (takes_other(s, OPTION, 1) || takes_other(s, STAGES, 1)));
}

static gt_status create(gt_plan *plan, const gt_operand *operands, gt_error *error) {
    lt_single *own = gt_plan_state(plan);
    const gt_candidate *candidate = gt_plan_candidate(plan);
    cublasLtMatmulHeuristicResult_t suggestions[SUGGESTIONS];
    int count = 0;
    GT_TRY(product_of_operands(gt_plan_case(plan), operands, &own->product, error));
    GT_TRY(lt_describe(plan, &own->library, &own->product, LT_BEST_ALIGNMENT, &own->call, error));
    GT_TRY(lt_suggest(&own->call, SUGGESTIONS, suggestions, &count, error));
    if (candidate->choice[SUGGESTION_PARAM] >= count)
        return GT_FAIL(error, GT_DECLINED, "the heuristic has only %d suggestions", count);
    search s = {&own->call, .algorithm = suggestions[candidate->choice[SUGGESTION_PARAM]].algo};
    GT_TRY(read_algorithm(&s, error));
    if (count_changes(candidate) && !takes_change(&s, candidate))
        return GT_FAIL(error, GT_DECLINED, "the suggestion has that setting already, or lacks it");
    /* By cuBLASLt's own numbers, for a program that calls it directly. */
    int32_t id = 0;
    TRY_CUBLAS(cublasLtMatmulAlgoConfigGetAttribute(&s.algorithm, CUBLASLT_ALGO_CONFIG_ID, &id,
                                                    sizeof id, &(size_t){0}),
               error);
    gt_plan_note(plan, "algorithm", id);
    for (int i = 0; i < SETTINGS; i++)
        gt_plan_note(plan, params[FIRST_SETTING_PARAM + i].name, s.wanted[i]);
    return lt_adopt(plan, &own->call, &s.algorithm, error);
}

gt_status matmul_add_search(gt_registry *registry, gt_error *error);

gt_status matmul_add_search(gt_registry *registry, gt_error *error) {
    struct {
        char version[32];
        const char *versions[2];
        gt_param params[FIRST_SETTING_PARAM + SETTINGS + 1];
    } *made = NULL;
    GT_TRY(gt_registry_alloc(registry, sizeof *made, &made, error));
    const size_t version = cublasLtGetVersion();
    snprintf(made->version, sizeof made->version, "%zu.%zu.%zu", version / 10000,
             version / 100 % 100, version % 100);
    made->versions[0] = made->version;
    memcpy(made->params, params, sizeof made->params);
    made->params[VERSION_PARAM].values = made->versions;
    const gt_variant variant = {
        BUILT_IN_VARIANT,
        .name = "cublaslt-search",
        .description = "cuBLASLt's other algorithms, tiles, stages, splits and clusters",
        .kind = GT_VENDOR,
        .flags = GT_CAPTURABLE,
        .params = made->params,
        .allows = allows,
        .state_size = sizeof(lt_single),
        .create = create,
        .run = lt_single_run,
    };
    return gt_registry_add_variant(registry, "matmul", &variant, error);
}
