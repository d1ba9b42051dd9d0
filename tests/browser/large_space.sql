-- Adds a variant with 10,000 candidates to the first race of a sweep. A matters most and D least. A tenth are
-- wrong, each with other figures.
INSERT INTO variants SELECT 1000, op, 'large', 'custom', '', 1 << 30 FROM races JOIN cases ON cases.id = case_id WHERE races.id = 1;
INSERT INTO revisions SELECT device_id, 1000, outcomes.code, operation, environment, 0
FROM outcomes JOIN races ON races.id = race_id JOIN runs ON runs.id = run_id WHERE race_id = 1 LIMIT 1;
UPDATE outcomes SET won = 0, tied = 0, score_s = 1 WHERE race_id = 1;

CREATE TEMP TABLE planted AS
WITH RECURSIVE up(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM up LIMIT 10000)
SELECT 100000 + i AS id, a, b, c, d, i * 7919 % 10000 AS turn,
       iif(b = 10, NULL, 1e-3 * (1 + abs(a - 20) / 4.0) * (1 + b / 10.0) * (1 + c / 30.0) * (1 + i * 31 % 97 / 1e4)) AS score
FROM (SELECT i, 1 + i % 50 AS a, 1 + i / 50 % 10 AS b, 1 + i / 500 % 5 AS c, 1 + i / 2500 AS d FROM up);

INSERT INTO candidates SELECT id, 1000, printf('A=%d:B=%d:C=%d:D=%d', a, b, c, d) FROM planted;
INSERT INTO outcomes (id, race_id, candidate_id, code, operation, status, reason, score_s, ci_low_s, ci_high_s, samples,
                      error, tolerance, won, tied)
SELECT id, 1, id, code, operation, iif(score, 'ok', 'wrong'), iif(score, NULL, printf('y[%d] is %d, and should be 1', id, a)),
       score, 0.99 * score, 1.01 * score, 5, iif(score, 1e-7, 1), 1e-4, id = (SELECT id FROM planted ORDER BY score NULLS LAST), 0
FROM planted JOIN revisions ON variant_id = 1000;
INSERT INTO metrics SELECT id, column1, CASE column1 WHEN 'elapsed_s' THEN 1 + turn / 20.0 WHEN 'registers' THEN 24 + 4 * a + b
                                                     WHEN 'occupancy' THEN 1.0 / (b + c) ELSE max(0, a - 40) * 8 * d END
FROM planted, (VALUES ('elapsed_s'), ('registers'), ('occupancy'), ('spill_bytes'));
