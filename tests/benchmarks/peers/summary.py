"""The rows that the workers print, as Markdown."""

from typing import Any

Row = dict[str, Any]
TITLES = {"torch": "PyTorch", "cupy": "CuPy", "jax": "JAX", "scipy": "SciPy"}


def say_time(seconds: float) -> str:
    scale, unit = (
        (1e6, "us") if seconds < 999.5e-6 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    )
    return f"{seconds * scale:#.3g}".rstrip(".") + f" {unit}"


def say_gain(theirs: float, ours: float) -> str:
    ratio = max(theirs, ours) / min(theirs, ours)
    return f"{ratio:.{1 if ratio < 9.95 else 0}f}x {'faster' if ours <= theirs else 'slower'}"


def best(rows: list[Row], case: str, library: str, knows_grid: bool = False) -> Row | None:
    wanted = (case, library, knows_grid)
    right = [
        r
        for r in rows
        if "failed" not in r and (r["case"], r["library"], r.get("knows_grid", False)) == wanted
    ]
    return min(right, key=lambda row: row["seconds"], default=None)


def write_table(rows: list[Row], cases: list[str], peers: list[str], knows_grid: bool) -> None:
    print(f"| case | gputune | {' | '.join(TITLES[peer] for peer in peers)} | against the best |")
    print("| --- " * (len(peers) + 3) + "|")
    for case in cases:
        ours = best(rows, case, "gputune")
        theirs = [best(rows, case, peer, knows_grid) for peer in peers]
        if not ours or not any(theirs):
            continue
        times = " | ".join(say_time(row["seconds"]) if row else "-" for row in [ours, *theirs])
        fastest = min(row["seconds"] for row in theirs if row)
        print(f"| {case} | {times} | {say_gain(fastest, ours['seconds'])} |")


def write(rows: list[Row], cases: list[str]) -> None:
    versions = {row["library"]: row.get("version") for row in rows}
    peers = [name for name in TITLES if name in versions]
    print(", ".join(f"{TITLES[name]} {versions[name]}" for name in peers if versions[name]) + "\n")
    write_table(rows, cases, peers, False)
    if any(row.get("knows_grid") for row in rows):
        print("\nAgainst a solver that is told the grid:\n")
        write_table(rows, cases, peers, True)
    gaps = [row["gap"] for row in rows if "gap" in row and "failed" not in row]
    if gaps:
        furthest = f"the furthest is at {max(gaps):.2f} of its limit"
        print(f"\n{len(gaps)} answers agree with gputune's; {furthest}.")
    for row in rows:
        if "failed" in row:
            print(f"Failed: {row['case']}, {row['library']}, {row['way']}: {row['failed']}")
