"""gputune.autotune. With no GPU, Triton's interpreter runs the kernels."""

import sqlite3
import warnings
from contextlib import closing
from pathlib import Path

import gputune
import pytest

torch = pytest.importorskip("torch", reason="needs torch")
triton = pytest.importorskip("triton", reason="needs triton")
tl = triton.language
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr, FAULT: tl.constexpr = 0):
    """Fault 1 skips half of each block, 2 adds too much, and 3 writes to an input."""
    tl.static_assert(FAULT != 4)
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    mask = (at < n) & ((at % 2 == 0) | (FAULT != 1))
    tl.store(out + at, tl.load(x + at, mask) + tl.load(y + at, mask) + (FAULT == 2), mask)
    if FAULT == 3:
        tl.store(x + at, 0.0, mask)


@triton.jit
def accumulate(x, total, partial, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    own = tl.sum(tl.load(x + at, at < n, other=0.0))
    tl.store(partial + tl.program_id(0), own)
    tl.atomic_add(total, own)


def configs(*faults, blocks=(64, 128, 256)):
    wrong = [triton.Config({"BLOCK": 256, "FAULT": fault}) for fault in faults]
    return wrong + [triton.Config({"BLOCK": block}) for block in blocks]


def grid(n):
    return lambda meta: (triton.cdiv(n, meta["BLOCK"]),)


def call(kernel, n=256, dtype=torch.float32, out=None, x=None):
    x = torch.linspace(1, 2, n, device=DEVICE, dtype=dtype) if x is None else x
    y, out, before = 3 * x, torch.zeros_like(x) if out is None else out, x.clone()
    kernel[grid(n)](x, y, out, n=n)
    assert torch.equal(x, before) and torch.equal(out, x + y)
    return out


def outcomes(kernel):
    return {each.name.removeprefix("triton:"): each for each in list(kernel.results.values())[-1]}


def count_races(db):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute("SELECT count(*) FROM races").fetchone()[0]


def faults_that_are(status, kernel):
    return {each.params["FAULT"] for each in outcomes(kernel).values() if each.status == status}


def test_configs_that_disagree_with_most_are_rejected():
    kernel = gputune.autotune(configs(1, 2, 3, 4), key=["n"])(add)
    with pytest.warns(gputune.TuningWarning, match="of 7 configs are rejected"):
        call(kernel)
    assert faults_that_are("wrong", kernel) == {1, 2, 3}
    assert faults_that_are("ok", kernel) == {"unset"}
    assert "FAULT" not in kernel.best_config.kwargs


@pytest.mark.parametrize("start", ["right already", "all zeros"])
def test_a_config_that_skips_work_is_caught_on_unrevealing_inputs(start):
    x = torch.zeros(256, device=DEVICE) if start == "all zeros" else None
    out = call(gputune.autotune(configs(blocks=[64]), key=["n"])(add), x=x)
    kernel = gputune.autotune(configs(1), key=["n"])(add)
    with pytest.warns(gputune.TuningWarning, match="on new inputs"):
        call(kernel, out=out, x=x)
    assert faults_that_are("wrong", kernel) == {1}


def test_a_race_on_whole_zeros_is_held_again_once_they_are_filled():
    kernel = gputune.autotune(configs(1), key=["n"], db="k.db")(add)
    with pytest.warns(gputune.TuningWarning, match="could not be compared"):
        call(kernel, x=torch.zeros(256, dtype=torch.int32, device=DEVICE))
    assert count_races("k.db") == 0
    with pytest.warns(gputune.TuningWarning, match="1 of 4 configs are rejected"):
        call(kernel, x=torch.arange(256, dtype=torch.int32, device=DEVICE))


def test_memory_beyond_a_view_is_restored():
    x, total = torch.ones(512, device=DEVICE), torch.zeros(600, device=DEVICE)
    gputune.autotune(configs(), key=["n"])(add)[grid(512)](total[:1], x, total[:1], 512)
    assert (total[:512] == 1).all() and not total[512:].any()


def test_a_tie_is_an_error_and_a_reference_settles_it():
    with pytest.raises(gputune.Error, match="no answer has the most votes.*reference="):
        call(gputune.autotune(configs(2, blocks=[64]), key=["n"])(add))

    def reference(args):
        torch.add(args["x"], args["y"], out=args["out"])

    kernel = gputune.autotune(configs(2, 2, 2, blocks=[64]), key=["n"], reference=reference)(add)
    with pytest.warns(gputune.TuningWarning, match="3 of 4"):
        call(kernel)


def test_if_no_config_runs_the_error_is_tritons():
    with pytest.raises(Exception, match="static_assert|AssertionError"):
        call(gputune.autotune(configs(4, 4, blocks=[]), key=["n"])(add))


@pytest.mark.parametrize(
    "options, added_to",
    [({}, 5), ({"restore_value": ["total"]}, 5), ({"reset_to_zero": ["total"]}, 0)],
)
def test_an_accumulator_gets_one_sum(options, added_to):
    for _ in ("raced", "stored"):
        kernel = gputune.autotune(configs(), ["n"], ignore=["partial"], **options)(accumulate)
        x, total = torch.ones(512, device=DEVICE), torch.full((1,), 5.0, device=DEVICE)
        partial = torch.zeros(8, device=DEVICE)
        kernel[grid(512)](x, total, partial, 512)
        assert total.item() == added_to + 512 and partial.sum() == 512


def test_outputs_that_depend_on_the_config_are_named():
    x, total, partial = (torch.ones(n, device=DEVICE) for n in (512, 1, 8))
    with pytest.raises(gputune.Error, match=r"partial\[0\] is.*ignore="):
        gputune.autotune(configs(), ["n"])(accumulate)[grid(512)](x, total, partial, 512)
    assert total.item() == 1 and partial.sum() == 8


def test_hooks_and_pruning_and_heuristics_are_as_tritons():
    events = []

    def prune(configs, named_args, **kwargs):
        assert "x" in named_args
        return [config for config in configs if config.kwargs["BLOCK"] <= kwargs["n"]]

    def own_hook(args):
        events.append("config")
        assert args["BLOCK"] in (64, 128)

    kernel = gputune.autotune(
        [triton.Config({"BLOCK": block}, pre_hook=own_hook) for block in (32, 64, 128, 256)],
        key=["n"],
        prune_configs_by={
            "early_config_prune": prune,
            "perf_model": lambda BLOCK, **rest: -BLOCK,
            "top_k": 2,
        },
        pre_hook=lambda args, reset_only=False: events.append("reset" if reset_only else "pre"),
        post_hook=lambda args, exception: (events.append("post"), args["out"].fill_(7)),
    )(triton.heuristics({"FAULT": lambda args: 0})(add))
    with warnings.catch_warnings():
        warnings.simplefilter("error", gputune.TuningWarning)
        call(kernel, 128)
    assert {each.params["BLOCK"] for each in outcomes(kernel).values()} == {64, 128}
    raced = events[events.index("pre") - 1 : -2]
    assert raced == ["config", "pre", "post"] * (len(raced) // 3)
    assert events[-2:] == ["reset", "config"]


def test_a_key_is_raced_once_until_its_configs_or_type_change():
    def tuned(blocks=(64, 128)):
        return gputune.autotune(configs(blocks=blocks), key=["n"], db="k.db")(add)

    first, second = tuned(), tuned()
    for kernel in (first, first, second):
        call(kernel)
    assert count_races("k.db") == 1 and second.best_config == first.best_config
    call(second, 128)
    call(second, dtype=torch.float16)
    call(tuned((64, 32)))
    assert count_races("k.db") == 4


def test_a_new_size_starts_from_its_neighbours():
    blocks = [2**power for power in range(4, 12)]
    kernel = gputune.autotune(configs(blocks=blocks), key=["n"], db="k.db")(add)
    call(kernel, 1024)
    leader = kernel.best_config.kwargs["BLOCK"]
    brief = gputune.autotune(configs(blocks=blocks), key=["n"], db="k.db", search=1)(add)
    call(brief, 2048)
    assert [each.params["BLOCK"] for each in outcomes(brief).values()] == [leader]


def test_a_table_chooses_with_no_tuning():
    tuner = gputune.autotune(configs(), key=["n"])(add)
    call(tuner, 1024)
    gputune.table(tuner.database, "t.json")
    Path(tuner.database).unlink()
    launches = []
    hooked = [triton.Config(each.kwargs, pre_hook=launches.append) for each in configs()]
    kernel = gputune.autotune(hooked, key=["n"], table="t.json")(add)
    call(kernel, 1500)
    assert kernel.best_config.kwargs == tuner.best_config.kwargs and len(launches) == 1
    for config in configs():
        only = {"early_config_prune": lambda *args, **kwargs: [config]}
        call(pruned := gputune.autotune(configs(), ["n"], only, table="t.json")(add))
        assert pruned.best_config == config
    assert not list(Path("cache").rglob("*.db"))
    with pytest.raises(ValueError, match="no entry.*f16"):
        call(kernel, dtype=torch.float16)
    edited = gputune.autotune(configs(), key=["n"], table="t.json", name="triton.add")(accumulate)
    with pytest.raises(ValueError, match="no entry"), pytest.warns(match="has changed"):
        call(edited)


TUNES = """
    import sys
    import gputune, torch, triton, triton.language as tl

    @triton.jit
    def value():
        return 1.0

    @gputune.autotune([triton.Config({"BLOCK": b, "FAR": f}) for b, f in [(32, 0), (64, FAULT), (128, 0)]],
                      key=["n"], db="shared.db")
    @triton.jit
    def fill(out, n, BLOCK: tl.constexpr, FAR: tl.constexpr):
        at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(out + at + FAR, value(), at < n)

    for n in (128, 256):
        out = torch.zeros(n, device="cuda" if torch.cuda.is_available() else "cpu")
        fill[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](out, n)
        print("sum", int(out.sum()), fill.best_config)
"""


def test_several_processes_share_one_race_and_an_edit_starts_another(start, script):
    source = TUNES.replace("FAULT", "0")
    printed = {each.communicate()[0] for each in [start(source) for _ in range(3)]}
    assert len(printed) == 1 and "sum 256" in printed.pop()
    assert count_races("shared.db") == 2
    assert "sum 512" in script(source.replace("return 1.0", "return 2.0"))
    assert count_races("shared.db") == 4


@pytest.mark.gpu
def test_a_config_that_faults_is_left_out_of_the_next_run(script):
    source = TUNES.replace("FAULT", "1 << 40")
    assert "DeviceFault: triton:BLOCK=64" in script(source, status=1)
    printed = script(source)
    assert "BLOCK=64:FAR=1099511627776:num_warps=4:num_stages=3 is left out" in printed
    assert "sum 256" in printed


@triton.jit
def copy_tiles(source, target, ROWS: tl.constexpr):
    target.store([tl.program_id(0) * ROWS, 0], source.load([tl.program_id(0) * ROWS, 0]))


@pytest.mark.gpu
def test_descriptors_take_their_block_shape_from_a_configs_hook():
    from triton.tools.tensor_descriptor import TensorDescriptor

    def set_shapes(args):
        args["source"].block_shape = args["target"].block_shape = [args["ROWS"], 64]

    tiles = [triton.Config({"ROWS": rows}, pre_hook=set_shapes) for rows in (16, 32, 64)]
    kernel, x = gputune.autotune(tiles, key=[])(copy_tiles), torch.rand(256, 64, device="cuda")
    out = torch.zeros_like(x)
    described = [TensorDescriptor.from_tensor(each, [1, 64]) for each in (x, out)]
    kernel[lambda meta: (256 // meta["ROWS"],)](*described)
    assert torch.equal(out, x) and {each.status for each in outcomes(kernel).values()} == {"ok"}


@pytest.mark.gpu
def test_a_tuned_kernel_runs_in_a_race_and_in_a_graph():
    kernel, x = gputune.autotune(configs(), key=["n"])(add), torch.rand(4096, device="cuda")

    def ours(x, y):
        out = torch.empty_like(x)
        kernel[grid(len(x))](x, y, out, len(x))
        return out

    assert gputune.race({"torch": torch.add, "ours": ours}, (x, x))["ours"].device_time
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        with pytest.raises(ValueError, match="cannot be captured"):
            ours(x[:100] + 1, x[:100])
