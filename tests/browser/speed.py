"""Usage: speed.py GPUTUNE FOLDER. Times reports of many results, grown from FOLDER/seed.db."""

import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import chromium

GROW = """
CREATE TEMP TABLE up AS WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up LIMIT 50000) SELECT i FROM up;
DELETE FROM samples; DELETE FROM metrics; DELETE FROM outcomes; DELETE FROM races;
INSERT INTO cases SELECT 2 + i, 1, 'gemm', printf('gemm n=%d batch=%d', 3 + i % 250, 1 + i / 250), NULL, '', '', 1e6 + i, 1e5,
       (SELECT axes FROM cases WHERE id = 1)
FROM up LIMIT {cases};
UPDATE cases SET label = key, arguments = key;
INSERT INTO case_values
SELECT id, position, role, v.name, coalesce(size, text), coalesce(size, number), rule FROM (
    SELECT id, v.*, CASE v.name WHEN 'n' THEN 3 + (id - 2) % 250 WHEN 'batch' THEN 1 + (id - 2) / 250 END AS size
    FROM cases, case_values v WHERE id > 1) v;
INSERT INTO races SELECT id, 1, id, 1, 0, 0, 0 FROM cases WHERE id > 1;
INSERT INTO outcomes (race_id, candidate_id, code, operation, status, score_s, prepare_s, run_s, ci_low_s, ci_high_s,
                      samples, error, tolerance, won, tied)
SELECT race, id, code, operation, 'ok', score, 0, score, 0.99 * score, 1.01 * score, 20, 1e-7, 1e-6, rank = 0, 0 FROM (
    SELECT races.id AS race, c.id, code, operation, (races.id / 90 + c.id) % {each} AS rank,
           1e-8 * races.id * (1 + (races.id / 90 + c.id) % {each}) AS score
    FROM races CROSS JOIN candidates c JOIN revisions USING (variant_id) WHERE c.id <= {each});
INSERT INTO samples SELECT id, i, 0, score_s * (1 + random() % 100 / 1e4), 0, 0, NULL, NULL FROM outcomes CROSS JOIN (SELECT i FROM up LIMIT 20);
INSERT INTO metrics SELECT id, 'peak_device_bytes', 1e6 FROM outcomes;
"""


def seconds(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


def measure(browser, program, folder, shape, script):
    database, page = folder / "large.db", folder / "large.html"
    shutil.copy(folder / "seed.db", database)
    with sqlite3.connect(database) as db:
        db.executescript(script)
        (results,) = db.execute("SELECT count(*) FROM results").fetchone()

    def show(place):
        browser.get(chromium.address(page, place))
        browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")

    made = seconds(
        lambda: subprocess.run([program, "report", "--db", database, "-o", page], check=True)
    )
    browser.get("about:blank")
    opened, charted = seconds(lambda: show("")), seconds(lambda: show("d0-gemm"))
    assert not browser.get_log("browser")
    print(
        f"{results} results, {shape}: made in {made:.1f} s, {page.stat().st_size / 1e6:.0f} MB; "
        f"opens in {opened:.1f} s, and its charts in {charted:.1f} s"
    )
    return made < 5 and opened < 3


if __name__ == "__main__":
    shapes = {f"{each} to a case": GROW.format(cases=100000 // each, each=each) for each in (25, 2)}
    shapes["one variant's space"] = Path(__file__).with_name("large_space.sql").read_text()
    with chromium.start() as driver:
        passed = [measure(driver, sys.argv[1], Path(sys.argv[2]), *each) for each in shapes.items()]
    sys.exit(not all(passed))
