#include "harness/worker/arena.h"

#include "harness/library/core/guarded.h"
#include "harness/worker/host.h"
#include "kernels/measure/words.h"

#include <stdlib.h>
#include <string.h>

enum { GUARD = 4096, GUARD_WORDS = GUARD / sizeof(uint32_t) };

static char *contents(const arena_array *array) { return array->block + GUARD; }

static const void *original(const arena *self, const arena_array *array) {
    return self->originals->rounds[self->round][array->operand].data[array->part];
}

/* Each array's differs, so that copying past the end of one to past the end of another shows.
 * Beside an input of narrower elements it is all ones, which is NaN in each of those formats. */
static void make_guard(const arena *self, int index, uint32_t words[GUARD_WORDS]) {
    const arena_array *array = &self->arrays[index];
    const gt_dtype dtype = self->operands[array->operand].dtype;
    const bool is_narrow = gt_dtype_size(dtype) < sizeof *words;
    const uint32_t own =
        (gt_dtype_is_single(dtype) ? SIGNALLING_F32 : SIGNALLING_F64) + 1 + (uint32_t)index;
    for (size_t i = 0; i < GUARD_WORDS; i++)
        words[i] = is_narrow && !role_is_written(array->role) ? UINT32_MAX : own;
}

static gt_status copy(const arena *self, void *to, const void *from, size_t bytes,
                      gt_error *error) {
    return memory_copy(self->home, self->card->stream, to, from, bytes, error);
}

static gt_status hash_on_device(const arena *self, const arena_array *array, uint64_t *out,
                                gt_error *error) {
    uint64_t *sum = self->card->hashes;
    GT_TRY_CUDA(cudaMemsetAsync(sum, 0, sizeof *sum, self->card->stream), error);
    GT_TRY_CUDA(words_hash_launch(contents(array), array->bytes, 0, sum, self->card->stream),
                error);
    return copy(self, out, sum, sizeof *out, error);
}

gt_status arena_queue_hash(const arena *self, int slot, gt_error *error) {
    uint64_t *sum = &self->card->hashes[slot];
    GT_TRY_CUDA(cudaMemsetAsync(sum, 0, sizeof *sum, self->card->stream), error);
    for (int i = 0; i < self->array_count; i++) {
        const arena_array *array = &self->arrays[i];
        if (role_is_written(array->role))
            GT_TRY_CUDA(words_hash_launch(contents(array), array->bytes, (uint64_t)i, sum,
                                          self->card->stream),
                        error);
    }
    return GT_OK;
}

gt_status arena_read_hashes(const arena *self, uint64_t out[HASH_SLOTS], gt_error *error) {
    return copy(self, out, self->card->hashes, HASH_SLOTS * sizeof *out, error);
}

gt_status arena_open(arena *out, const gpu *card, const inputs *originals, gt_home home,
                     gt_error *error) {
    *out = (arena){.card = card, .originals = originals, .home = home};
    for (int i = 0; i < originals->count; i++) {
        out->operands[i] = originals->problem.operands[i];
        out->operands[i].home = home;
        for (int part = 0; part < GT_PARTS; part++) {
            const size_t bytes = gt_operand_part_bytes(&out->operands[i], part),
                         padded = GUARD + bytes + GUARD;
            if (!bytes) continue;
            void *block = NULL;
            if (home == GT_DEVICE)
                GT_TRY_CUDA(cudaMalloc(&block, padded), error);
            else if (posix_memalign(&block, GUARD, padded) != 0)
                return GT_FAIL(error, GT_NO_MEMORY, "out of host memory for %zu bytes of operands",
                               bytes);
            arena_array *array = &out->arrays[out->array_count++];
            *array = (arena_array){.operand = i,
                                   .part = part,
                                   .role = originals->ports[i].role,
                                   .block = block,
                                   .bytes = bytes};
            out->operands[i].data[part] = contents(array);
        }
    }
    return GT_OK;
}

gt_status arena_close(arena *self, gt_error *error) {
    while (self->array_count > 0) {
        char *block = self->arrays[--self->array_count].block;
        if (self->home == GT_DEVICE)
            GT_TRY_CUDA(cudaFree(block), error);
        else
            free(block);
    }
    return GT_OK;
}

gt_status arena_load(arena *self, int round, gt_error *error) {
    self->round = round;
    GT_TRY(embedder_ask(self->card->embedder, EMBEDDER_LOAD,
                        round == UNSEEN ? self->originals->unseen_round : round, error));
    for (int i = 0; i < self->array_count; i++) {
        arena_array *array = &self->arrays[i];
        uint32_t guard[GUARD_WORDS];
        make_guard(self, i, guard);
        GT_TRY(copy(self, array->block, guard, GUARD, error));
        GT_TRY(copy(self, contents(array) + array->bytes, guard, GUARD, error));
        if (!role_is_read(array->role)) continue;
        GT_TRY(copy(self, contents(array), original(self, array), array->bytes, error));
        if (self->home == GT_DEVICE) GT_TRY(hash_on_device(self, array, &array->hash, error));
    }
    return GT_OK;
}

gt_status arena_reset(const arena *self, bool poison, gt_error *error) {
    GT_TRY(embedder_ask(self->card->embedder, EMBEDDER_RESET, poison, error));
    for (const arena_array *array = self->arrays; array < self->arrays + self->array_count;
         array++) {
        if (array->role == GT_IN_PLACE)
            GT_TRY(copy(self, contents(array), original(self, array), array->bytes, error));
        if (array->role != GT_OUTPUT || !poison) continue;
        const bool differs =
            self->round == 1 && gt_dtype_is_integer(self->operands[array->operand].dtype);
        GT_TRY(memory_fill(self->home, self->card->stream, contents(array),
                           differs ? OTHER_POISON : POISON, array->bytes, error));
    }
    return GT_OK;
}

gt_status arena_flush(const arena *self, bool on_cpu, gt_error *error) {
    if (on_cpu) GT_TRY(embedder_ask(self->card->embedder, EMBEDDER_EVICT, 0, error));
    for (int i = 0; i < self->array_count && self->home == GT_HOST; i++)
        host_evict(contents(&self->arrays[i]), self->arrays[i].bytes);
    if (on_cpu && self->home == GT_HOST) return GT_OK;
    GT_TRY_CUDA(words_read_launch(self->card->flush, self->card->flush_bytes, self->card->stream),
                error);
    return GT_OK;
}

static gt_status verify_array(const arena *self, int index, gt_error *error) {
    const arena_array *array = &self->arrays[index];
    const char *name = self->originals->ports[array->operand].name;
    uint32_t expected[GUARD_WORDS], found[GUARD_WORDS];
    make_guard(self, index, expected);
    for (int after = 0; after < 2; after++) {
        GT_TRY(
            copy(self, found, after ? contents(array) + array->bytes : array->block, GUARD, error));
        if (memcmp(found, expected, GUARD) != 0)
            return GT_FAIL(error, GT_WRONG, "it wrote %s of %s",
                           after ? "past the end" : "before the start", name);
    }
    if (role_is_written(array->role)) return GT_OK;
    uint64_t hash = 0;
    if (self->home == GT_DEVICE) GT_TRY(hash_on_device(self, array, &hash, error));
    const bool intact = self->home == GT_DEVICE
                            ? hash == array->hash
                            : memcmp(contents(array), original(self, array), array->bytes) == 0;
    return intact ? GT_OK : GT_FAIL(error, GT_WRONG, "it changed its read-only input %s", name);
}

gt_status arena_verify(const arena *self, gt_error *error) {
    for (int i = 0; i < self->array_count; i++) GT_TRY(verify_array(self, i, error));
    return GT_OK;
}

gt_status arena_fetch(const arena *self, gt_error *error) {
    for (const arena_array *array = self->arrays; array < self->arrays + self->array_count; array++)
        if (role_is_written(array->role))
            GT_TRY(copy(self, self->originals->answer[array->operand].data[array->part],
                        contents(array), array->bytes, error));
    return GT_OK;
}
