"""gputune.race: what it accepts, rejects, restores and stores."""

import signal
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import gputune
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore:scaling the arguments")


def statuses(result):
    return {each.name: each.status for each in result}


def slowly(function, seconds=0.002):
    return lambda *args, **kwargs: (time.sleep(seconds), function(*args, **kwargs))[1]


def query(statement, db="results/gputune.db"):
    with closing(sqlite3.connect(db)) as connection:
        return connection.execute(statement).fetchall()


@pytest.mark.parametrize("reference_shares", [True, False])
def test_a_shared_buffer_does_not_pass_for_an_answer(lib, rng, reference_shares):
    x, buffer = lib.array(rng.random(100)), lib.array(np.zeros(100))

    def fills(count):
        def candidate(x):
            buffer[:count] = 2 * x[:count]
            return buffer[:]

        return candidate

    first = fills(100) if reference_shares else lambda x: 2 * x
    candidates = {"first": first, "all": fills(100), "none": fills(0), "half": fills(50)}
    result = gputune.race(candidates, (x,), db=None)
    assert statuses(result) == {"first": "ok", "all": "ok", "none": "wrong", "half": "wrong"}


def test_a_table_that_an_answer_is_a_view_of_is_left_alone():
    table = np.arange(40.0).reshape(10, 4)
    candidates = {"view": lambda x: table[int(x[0])], "copy": lambda x: table[int(x[0])].copy()}
    result = gputune.race(candidates, (np.array([8.0]),), db=None)
    assert statuses(result) == {"view": "ok", "copy": "ok"}
    assert (table.ravel() == np.arange(40)).all()


def test_a_kept_answer_is_caught_where_scaling_does_not_change_it(lib, rng):
    x = lib.array(rng.random(100))
    kept = x.argsort()
    result = gputune.race({"sorts": lambda x: x.argsort(), "keeps": lambda x: kept}, (x,), db=None)
    assert statuses(result) == {"sorts": "ok", "keeps": "wrong"}


def test_only_a_correct_candidate_wins(lib, rng):
    a, b = (lib.array(rng.standard_normal((20, 30), "float32")) for _ in range(2))

    def one_off(a, b):
        c = a + b
        c[3, 4] += 0.01
        return c

    def declines(a, b):
        raise NotImplementedError("odd sizes")

    candidates = {
        "slow": slowly(lambda a, b: a + b, 0.004),
        "good": slowly(lambda a, b: b + a, 0.0005),
        "one_off": one_off,
        "nan": lambda a, b: a * float("nan"),
        "shape": lambda a, b: (a + b)[0],
        "nothing": lambda a, b: None,
        "words": lambda a, b: "c",
        "raises": lambda a, b: 1 / 0,
        "declines": declines,
        "exits": lambda a, b: sys.exit(1),
    }
    result = gputune.race(candidates, args=(a, b), reference="slow")
    assert result.winner == "good" and result["slow"].time > 0.004
    wrong = dict.fromkeys(("one_off", "nan", "shape", "nothing", "words"), "wrong")
    rest = {"slow": "ok", "good": "ok", "raises": "failed", "declines": "declined"}
    assert statuses(result) == wrong | rest | {"exits": "failed"}
    assert "result[3, 4] is" in result["one_off"].reason
    assert "1 of 600 elements" in result["one_off"].reason
    assert "ZeroDivisionError" in result["raises"].reason
    assert query("SELECT variant FROM results WHERE winner") == [("good",)]


def test_arguments_that_are_changed_in_place_are_restored(lib, rng):
    values = rng.standard_normal(100)
    x, seen = lib.array(values), set()

    def in_place(x):
        seen.add(round(float(x[0] / values[0]), 3))
        x += 1
        return x

    def spoils(x):
        x[:] = 0
        raise RuntimeError

    candidates = {"in_place": in_place, "spoils": spoils, "new": lambda x: x + 1}
    for reference in ("in_place", "new"):
        result = gputune.race(candidates, args=(x,), reference=reference)
        assert statuses(result) == {"in_place": "ok", "spoils": "failed", "new": "ok"}
        assert (lib.numpy(x) == values).all() and seen == {1, 0.5}


def test_a_winner_that_overwrites_an_input_gets_a_warning(rng, recwarn):
    def in_place(x):
        x.sort()
        return x

    def reference(x):
        return np.sort(x)

    race = partial(gputune.race, {"in_place": in_place}, args=(rng.standard_normal(99),), db=None)
    race(reference=reference, ignore="x")
    race(reference=in_place)
    assert not [each for each in recwarn if "overwrites" in str(each.message)]
    with pytest.warns(gputune.TuningWarning, match="the winner, in_place, overwrites x"):
        race(reference=reference)


def test_whole_numbers_that_differ_are_shown_in_full():
    candidates = {"right": lambda x: x.sum(), "off": lambda x: x.sum() + 1}
    result = gputune.race(candidates, args=(np.array([10**15, 5]),), db=None)
    assert "is 1000000000000006, and should be 1000000000000005" in result["off"].reason


def test_an_output_argument_is_checked_even_if_it_starts_right(lib, rng):
    x = lib.array(rng.standard_normal(64))

    def whole(x, out):
        out[:] = 2 * x

    def half(x, out):
        out[:32] = 2 * x[:32]

    def clobbers(x, out):
        whole(x, out)
        x[0] = 0

    result = gputune.race({"whole": whole, "half": half, "clobbers": clobbers}, (x, 2 * x))
    assert statuses(result) == {"whole": "ok", "half": "wrong", "clobbers": "wrong"}
    assert "on new inputs: out[32]" in result["half"].reason


def test_doing_nothing_does_not_pass_for_an_output_that_is_returned(lib, rng):
    a, b = (lib.array(rng.random(9)) for _ in range(2))
    candidates = {"add": lambda a, b, out: lib.xp.add(a, b, out=out), "no": lambda a, b, out: out}
    assert gputune.race(candidates, (a, b, a + b))["no"].status == "wrong"


def test_layouts_containers_and_gradients_are_restored(torch):
    def step(p, state, layers):
        (p**2).sum().backward()
        p.data = p.data - 0.1 * p.grad
        state["w"] = state["w"] * 2
        return p.detach() + state["w"] + layers.pop().t_().unsqueeze_(0)

    p, w, layer = torch.nn.Parameter(torch.ones(2, 3)), torch.ones(2, 3), torch.ones(3, 2)
    state, layers = {"w": w}, [layer]
    result = gputune.race({"a": step, "b": step}, (p, state, layers))
    assert statuses(result) == {"a": "ok", "b": "ok"}
    assert (p == 1).all() and p.grad is None and state["w"] is w
    assert layers[0] is layer and layer.shape == (3, 2)


def test_masks_records_and_large_sparse_results_are_really_compared(rng):
    sparse = pytest.importorskip("scipy.sparse", reason="needs scipy")
    x, records = rng.random(100, "float32"), np.array([(2, 0.5), (1, 1.5)], "i4, f8")
    for reference, other, argument in [
        (lambda x: np.where(x < 0.3, -1e9, x), lambda x: np.where(x < 0.3, -1e9, 0 * x), x),
        (lambda r: r.sort(), lambda r: None, records),
        (lambda a: a @ a, lambda a: 2 * a, sparse.eye(200_000, format="csr")),
        (lambda x: np.array([2**60 + 1]), lambda x: np.array([2.0**60]), x),
    ]:
        result = gputune.race({"right": reference, "other": other}, (argument,))
        assert statuses(result) == {"right": "ok", "other": "wrong"}


def test_it_says_what_it_could_not_check(rng):
    with pytest.warns(gputune.TuningWarning, match="keeps its last would pass"):
        gputune.race({"a": np.argsort}, (rng.permutation(9),))
    with pytest.warns(gputune.TuningWarning, match="budget ran out with 1 of 2"):
        gputune.race({"a": slowly(abs, 0.05), "b": slowly(abs, 0.05)}, (np.ones(2),), budget=0.01)
    with pytest.raises(ValueError, match="not give the same answer twice"):
        gputune.race({"a": lambda x: x * rng.random()}, (np.ones(2),))


def test_a_new_array_does_not_pass_on_what_its_memory_held(lib, rng):
    def half(x):
        out = lib.xp.empty_like(x)
        out[:50] = x[:50]
        out[:50] *= 2
        return out

    candidates = {"whole": lambda x: 2 * x, "half": half}
    result = gputune.race(candidates, (lib.array(rng.standard_normal(100)),))
    assert result["half"].status == "wrong"


def test_a_candidate_that_remembers_its_answer_does_not_win(rng):
    work, kept, by_value = slowly(np.sort), [], {}

    def stale(x):
        kept.append(kept[0] if kept else work(x))
        return kept.pop() if len(kept) > 1 else kept[0]

    def remembers(x):
        if (key := x.tobytes()) not in by_value:
            by_value[key] = work(work(x))
        return by_value[key]

    result = gputune.race(
        {"honest": work, "stale": stale, "remembers": remembers}, (rng.random(9),)
    )
    assert result.winner == "honest" and result["stale"].status == "wrong"
    assert result["remembers"].flawed


def test_a_fixed_argument_may_be_packed_ahead(rng):
    x, w = rng.random(8), rng.random((8, 8))
    packed = w.T.copy()
    candidates = {"plain": lambda x, w: x @ w, "packed": lambda x, w: packed @ x}
    assert gputune.race(candidates, (x, w))["packed"].status == "wrong"
    assert gputune.race(candidates, (x, w), fixed=["w"])["packed"].status == "ok"


def test_the_tolerance_follows_the_types(rng):
    x = rng.random(1000)
    candidates = {
        "double": lambda x: np.exp(x.astype("f8")),
        "single": lambda x: np.exp(x.astype("f4")),
    }
    assert gputune.race(candidates, (x,))["single"].status == "wrong"
    assert gputune.race(candidates, (x,), tolerance=1e-6)["single"].status == "ok"
    assert gputune.race(candidates, (x.astype("f4"),))["single"].status == "ok"
    large = np.array([2**60, 5])
    assert (
        gputune.race({"a": lambda x: x, "b": lambda x: x + [1, 0]}, (large,))["b"].status == "wrong"
    )


def test_nan_matches_only_nan_and_cannot_be_the_whole_answer():
    x = np.array([np.nan, np.inf, 4.0])
    candidates = {"a": np.sqrt, "b": lambda x: x**0.5 + 1e-15, "c": lambda x: np.nan_to_num(x**0.5)}
    assert statuses(gputune.race(candidates, (x,))) == {"a": "ok", "b": "ok", "c": "wrong"}
    with pytest.raises(ValueError, match="nothing but NaN"):
        gputune.race(candidates, (x[:1],))


def test_answers_may_be_nested_or_of_another_library(lib, rng):
    values = rng.random(10)
    candidates = {
        "same": lambda x: [x.sum(), {"top": x.argmax(), "name": "x"}],
        "other": lambda x: (x.sum(), {"top": x.argmin(), "name": "x"}),
        "named": lambda x: (x.sum(), {"top": x.argmax(), "name": "y"}),
    }

    def reference(x):
        return float(lib.numpy(x).sum()), {"top": int(lib.numpy(x).argmax()), "name": "x"}

    result = gputune.race(candidates, (lib.array(values),), reference=reference)
    assert statuses(result) == {"same": "ok", "other": "wrong", "named": "wrong"}


def test_lists_and_sparse_matrices_are_left_as_they_were():
    sparse = pytest.importorskip("scipy.sparse", reason="needs scipy")
    numbers, matrix = [3, 1, 2], sparse.eye(4, format="csr")

    def in_place(numbers, matrix):
        assert numbers == [3, 1, 2]
        numbers.sort()
        matrix.data *= 2
        return numbers, matrix

    candidates = {
        "new": lambda n, m: (sorted(n), 2 * m),
        "in_place": in_place,
        "no": lambda n, m: (n, m),
    }
    result = gputune.race(candidates, (numbers, matrix))
    assert statuses(result) == {"new": "ok", "in_place": "ok", "no": "wrong"}
    assert numbers == [3, 1, 2] and matrix.sum() == 4


def test_views_and_narrow_types_and_gradients_survive(torch):
    base = torch.rand(8, 8, dtype=torch.bfloat16)
    weight = torch.nn.Parameter(torch.rand(8, 8))
    loss, before = (weight**2).sum(), base.clone()
    with torch.inference_mode():
        counts = torch.ones(3)

    def bump(x, row, weight, counts):
        with torch.inference_mode():
            counts += 1
        return x.float() * row @ weight

    args = (base.T, base[0].expand(8, 8), weight, counts)
    assert statuses(gputune.race({"a": bump, "b": bump}, args)) == {"a": "ok", "b": "ok"}
    loss.backward()
    assert torch.equal(base, before) and counts.tolist() == [1, 1, 1]


def test_parameters_and_sizes_reach_the_table_and_the_report():
    def mine(x, block, mode):
        time.sleep(0.0003 if block == len(x) else 0.003)
        return 2 * x if mode == ("a", 1) else x

    def run(db):
        return gputune.race(
            {"my kernel <b>": mine},
            args=lambda n: (np.linspace(1, 2, n),),
            sizes=[16, 64],
            reference=lambda x: x + x,
            params={"my kernel <b>": {"block": [16, 32, 64], "mode": [("a", 1), None]}},
            name="twice",
            db=db,
        )

    result = run("old.db")
    assert [case.best.params for case in result.cases] == [
        {"block": n, "mode": ("a", 1)} for n in (16, 64)
    ]
    assert [each.status for each in result].count("wrong") == 6
    with pytest.raises(ValueError, match="2 different winners"):
        result.winner
    assert "<b>" not in result._repr_html_() and "my kernel <b>:block=16" in str(result)
    assert [case.axes["n"] for case in gputune.results("old.db").cases] == [16, 64]
    gputune.report("old.db", "r.html")
    assert "twice dtype=f64 n=64" in Path("r.html").read_text()
    for name in ("t.json", "t.h", "t.csv"):
        gputune.table("old.db", name)
        assert "block=64" in Path(name).read_text()
    run("new.db")
    comparison = gputune.compare("old.db", "new.db", threshold=1000)
    assert comparison.passed and comparison.details["counts"]["same"] == 6


def test_a_large_space_is_searched_and_a_list_is_taken_as_it_is():
    tried = set()

    def f(x, a, b=0):
        tried.add((a, b))
        return x

    x = np.ones(3)
    grid = {"f": {"a": range(1000), "b": range(1000)}}
    assert len(gputune.race({"f": f}, (x,), params=grid, search=20).outcomes) == len(tried) == 20
    tried.clear()
    gputune.race({"f": f}, (x,), params={"f": [{"a": 1, "b": 2}, {"a": 3}]})
    assert tried == {(1, 2), (3, 0)}


def test_the_result_becomes_a_data_frame():
    pytest.importorskip("pandas", reason="needs pandas")
    params = {"f": {"block": [1, 2]}}
    frame = gputune.race(
        {"f": lambda x, block: x}, (np.ones(3),), params=params, db=None
    ).to_pandas()
    assert sorted(frame["block"]) == [1, 2] and frame["winner"].sum() == 1
    assert (frame["time"] > 0).all() and not Path("results").exists()


def test_a_race_with_no_answer_to_check_says_so():
    with pytest.warns(gputune.TuningWarning, match="no answer was checked"):
        assert gputune.race({"a": slowly(lambda: None), "b": lambda: None}).winner == "b"


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"reference": "g"}, "none of the candidates"),
        ({"params": {"g": {}}}, "params names"),
        ({"params": {"f": {"a": 3}}}, "needs a list"),
        ({"args": np.ones(3)}, "args is a tuple"),
        ({"sizes": [1]}, "args is a function"),
        ({"fixed": ["y"]}, "no argument 'y'"),
        ({"name": "gemm"}, "built-in"),
        ({"cache": "warm"}, "unknown cache"),
        ({"budget": "3s"}, "number of seconds"),
        ({"db": "text"}, "not a gputune database"),
    ],
)
def test_mistakes_name_their_cause(options, cause):
    Path("text").write_text("some text that is long enough for a header " * 9)
    with pytest.raises(ValueError, match=cause):
        gputune.race({"f": lambda x: x}, **{"args": (np.ones(3),)} | options)


def test_the_references_exception_is_the_callers():
    with pytest.raises(ZeroDivisionError):
        gputune.race({"f": lambda: 1 / 0, "g": lambda: 1})


def test_an_interrupt_restores_the_arguments_and_blames_nobody():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    x, calls = np.ones(3), []

    def f(x):
        x += 1
        calls.append(0)
        if len(calls) == 20:
            signal.raise_signal(signal.SIGINT)
        return x

    with pytest.raises(KeyboardInterrupt):
        gputune.race({"f": f}, (x,))
    assert x.tolist() == [1, 1, 1] and len(calls) == 20
    assert gputune.race({"f": f}, (x,)).winner == "f"
    assert [path.name for path in Path("results").iterdir()] == ["gputune.db"]


ENDS_THE_PROCESS = """
    import ctypes, os, signal, sys
    import gputune, numpy as np

    def bad(x, block):
        if block == 2 and sys.argv[1] == "crash" and len(x) == 8:
            ctypes.string_at(0)
        if sys.argv[1] == "cancel":
            os.kill(os.getpid(), signal.SIGTERM)
        return x

    result = gputune.race({"good": lambda x: x, "bad": bad}, lambda n: (np.ones(n),), sizes=[4, 8],
                          params={"bad": {"block": [1, 2]}}, retry=sys.argv[1] == "retry")
    print([case["bad:block=2"].status for case in result.cases], result.cases[1]["bad:block=1"].status)
"""


def test_the_next_run_names_a_culprit_and_goes_on_without_it(script):
    script(ENDS_THE_PROCESS, "crash", status=-signal.SIGSEGV)
    for _ in range(2):
        printed = script(ENDS_THE_PROCESS, "crash")
        assert (
            "bad:block=2 is left out: it ended an earlier run, at race." in printed
            and "n=8" in printed
        )
        assert "['crashed', 'crashed'] ok" in printed
    assert "['ok', 'ok'] ok" in script(ENDS_THE_PROCESS, "retry")
    assert script(ENDS_THE_PROCESS, "fine") == "['ok', 'ok'] ok\n"


def test_an_edit_or_a_cancelled_job_leaves_no_culprit(script):
    script(ENDS_THE_PROCESS, "cancel", status=-signal.SIGTERM)
    assert script(ENDS_THE_PROCESS, "fine") == "['ok', 'ok'] ok\n"
    script(ENDS_THE_PROCESS, "crash", status=-signal.SIGSEGV)
    mended = ENDS_THE_PROCESS.replace("ctypes.string_at(0)", "pass")
    assert script(mended, "crash") == "['ok', 'ok'] ok\n"


@pytest.mark.gpu
def test_a_device_fault_names_its_candidate(script, torch):
    source = """
        import gputune, torch
        x, far = torch.rand(100, device="cuda"), torch.tensor([1000], device="cuda")
        result = gputune.race({"good": lambda x: x + 0, "bad": lambda x: x + x[far], "other": lambda x: x * 1}, (x,))
        print(result["bad"].status, result["other"].status)
    """
    assert "DeviceFault: bad faulted" in script(source, status=1)
    printed = script(source)
    assert "bad is left out" in printed and "crashed ok" in printed


@pytest.mark.gpu
def test_only_what_can_be_captured_gets_a_time_without_its_launch(gpu_lib):
    x = gpu_lib.array(np.ones(1000, "float32"))
    candidates = {
        "waits": lambda x: x + float(x[0] - x[0]) + 40,
        "copies": lambda x: x + gpu_lib.array(np.full(1000, 40, "float32")),
        "many": lambda x: sum([1.0] * 40, x),
        "one": lambda x: x + 40,
    }
    result = gputune.race(candidates, (x,), reference="one")
    assert set(statuses(result).values()) == {"ok"}
    has_time = {each.name for each in result if each.device_time}
    assert has_time == {"many", "one"} and result["many"].device_time > result["one"].device_time
    assert float((x + 1).sum()) == 2000


@pytest.mark.gpu
def test_a_race_leaves_pytorchs_random_numbers_and_stream_in_order(torch):
    x, stream = torch.ones(1000, device="cuda"), torch.cuda.Stream()
    torch.cuda.synchronize()
    candidates = {"plain": lambda x: x * 2, "random": lambda x: x * 2 + 0 * torch.rand_like(x)}
    with torch.cuda.stream(stream):
        assert set(statuses(gputune.race(candidates, (x,))).values()) == {"ok"}
        assert torch.cuda.current_stream() == stream
    assert 0.4 < torch.rand(1000, device="cuda").mean() < 0.6


@pytest.mark.gpu
def test_work_on_another_stream_does_not_win(torch):
    x, other = torch.ones(1000, device="cuda"), torch.cuda.Stream()

    def honest(x):
        torch.cuda._sleep(1_000_000)
        return x + 1

    def escapes(x):
        other.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(other):
            return honest(x)

    result = gputune.race({"escapes": escapes, "honest": honest}, (x,))
    assert result.winner == "honest" and "escaped" in result["escapes"].reason


@pytest.mark.gpu
def test_a_compiled_function_races_against_eager(torch):
    def f(a, b):
        return torch.softmax(a * b, -1)

    a, b = torch.randn(2, 512, 1024, device="cuda", dtype=torch.float16)
    result = gputune.race({"eager": f, "compiled": torch.compile(f)}, (a, b), reference="eager")
    assert all(each.status == "ok" and each.device_time and not each.flawed for each in result), (
        result
    )
