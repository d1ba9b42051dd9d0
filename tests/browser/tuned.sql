-- Adds two variants of a config to the first case of a sweep. tiled takes 4 ms / TILE, and half as long again
-- if MODE is slow. With IDLE=2 it is a duplicate, with IDLE=3 wrong, and with TILE=16 it declines. Its TILE of 4
-- and 16 came in a second race, which also ran the leader of the first again.
INSERT INTO variants SELECT 1000 + column1, 'rig', column2, 'custom', '', 1 << 30 FROM (VALUES (0, 'tiled'), (1, 'second'));
INSERT INTO revisions SELECT device_id, id, code, operation, environment, noted_at
FROM (SELECT revisions.* FROM revisions JOIN variants ON id = variant_id WHERE name = 'honest'), variants WHERE id >= 1000;
INSERT INTO races SELECT 1000, run_id, case_id, seed, 0, 0, ended_at + 1 FROM races WHERE id = 1;
UPDATE outcomes SET won = 0, score_s = 1 WHERE race_id = 1;

CREATE TEMP TABLE planted AS
SELECT 1000 + row_number() OVER (ORDER BY idle, mode, tile) AS id, 1000 AS variant, iif(tile < 4, 1, 1000) AS race, tile,
       printf('IDLE=%d:MODE=%s:TILE=%d', idle, mode, tile) AS params,
       CASE WHEN tile = 16 THEN 'declined' WHEN idle = 3 THEN 'wrong' WHEN idle = 2 THEN 'skipped' ELSE 'ok' END AS status,
       CASE WHEN tile = 16 THEN printf('it needs %d bytes, and may have 48', 1024 << idle)
            WHEN idle = 3 THEN printf('y[%d] is %.1e, and should be 2', tile, -15 * tile)
            WHEN idle = 2 THEN printf('its code and launches are those of tiled:IDLE=0:MODE=%s:TILE=%d', mode, tile) END AS reason,
       iif(tile < 16 AND idle < 2, 4e-3 / tile * iif(mode = 'slow', 1.5, 1), NULL) AS score
FROM (SELECT column1 AS tile FROM (VALUES (1), (2), (4), (16))), (SELECT column1 AS mode FROM (VALUES ('fast'), ('slow'))),
     (SELECT column1 AS idle FROM (VALUES (0), (1), (2), (3)));
INSERT INTO planted SELECT 2000 + column1, 1001, 1, NULL, 'DEPTH=' || column1, 'ok', NULL, 0.1 / column1 FROM (VALUES (2), (4), (8));

INSERT INTO candidates SELECT id, variant, params FROM planted;
INSERT INTO outcomes (id, race_id, candidate_id, code, operation, status, reason, cause, score_s, ci_low_s, ci_high_s,
                      samples, won, tied)
SELECT id, race, id, code, operation, status, reason, iif(status = 'skipped', 'duplicate', NULL), score, 0.99 * score,
       1.01 * score, 5, id = 1003, 0 FROM planted JOIN revisions ON variant_id = variant;
INSERT INTO outcomes (id, race_id, candidate_id, code, operation, status, score_s, ci_low_s, ci_high_s, samples, won, tied)
SELECT 3000, 1000, id, code, operation, status, score_s, ci_low_s, ci_high_s, 5, 0, 0 FROM outcomes WHERE id = 1002;
INSERT INTO metrics SELECT id, 'elapsed_s', row_number() OVER (PARTITION BY race ORDER BY id) + iif(race = 1, 0, 3)
FROM planted WHERE variant = 1000;
UPDATE metrics SET value = value + 1 WHERE outcome_id = 1003;
INSERT INTO metrics VALUES (3000, 'elapsed_s', 1);
INSERT INTO metrics SELECT outcomes.id, column1, CASE column1 WHEN 'registers' THEN 32 * tile WHEN 'occupancy' THEN 1.0 / tile ELSE 0 END
FROM outcomes JOIN planted ON planted.id = candidate_id, (VALUES ('registers'), ('occupancy'), ('spill_bytes'))
WHERE variant = 1000 AND score IS NOT NULL;
