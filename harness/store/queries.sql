-- Every statement the program runs, each under its name.

-- name: begin
BEGIN IMMEDIATE;

-- name: begin_reading
BEGIN;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: identify
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
FROM pragma_application_id, pragma_user_version;

-- name: put_device
INSERT INTO devices (name, is_gpu) VALUES (?, ?)
ON CONFLICT (name) DO UPDATE SET is_gpu = excluded.is_gpu RETURNING id;

-- name: put_variant
INSERT INTO variants (op, name, kind, description) VALUES (?, ?, ?, ?)
ON CONFLICT (op, name) DO UPDATE SET kind = excluded.kind, description = excluded.description
RETURNING id;

-- name: clear_revisions
DELETE FROM revisions WHERE device_id = ? AND variant_id IN (SELECT id FROM variants WHERE op = ?);

-- name: put_revision
REPLACE INTO revisions (device_id, variant_id, code, operation, environment) VALUES (?, ?, ?, ?, ?);

-- name: add_run
INSERT INTO runs (uuid, device_id, purpose, started_at, command, seed, environment)
VALUES (lower(hex(randomblob(16))), ?, 'sweep', strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), ?, ?, ?)
RETURNING id;

-- name: add_fact
INSERT INTO run_facts (run_id, position, name, value) VALUES (?, ?, ?, ?);

-- name: add_ceiling
INSERT INTO run_ceilings (run_id, name, value) VALUES (?, ?, ?);

-- name: put_case
INSERT INTO cases (device_id, op, key, name, label, arguments, flops, bytes)
VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (device_id, key) DO UPDATE SET
    name = coalesce(excluded.name, name), label = excluded.label, arguments = excluded.arguments,
    flops = excluded.flops, bytes = excluded.bytes
RETURNING id;

-- name: clear_case_values
DELETE FROM case_values WHERE case_id = ?;

-- name: add_case_value
INSERT INTO case_values (case_id, position, role, name, text, number) VALUES (?, ?, ?, ?, ?, ?);

-- name: add_race
INSERT INTO races (run_id, case_id, seed, timeout_s) VALUES (?, ?, ?, ?) RETURNING id;

-- name: put_candidate
INSERT INTO candidates (variant_id, params) SELECT id, ?3 FROM variants WHERE op = ?1 AND name = ?2
ON CONFLICT (variant_id, params) DO UPDATE SET params = excluded.params RETURNING id;

-- name: add_outcome
INSERT INTO outcomes (race_id, candidate_id, code, operation, status, reason, score_s, prepare_s, run_s,
                      ci_low_s, ci_high_s, samples, error, tolerance, won, tied, lacked_memory)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id;

-- name: add_sample
INSERT INTO samples (outcome_id, position, prepare_s, run_s, host_prepare_s, host_run_s, sm_mhz,
                     throttle_reasons)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0), CASE WHEN ?7 THEN ?8 END);

-- name: add_metric
REPLACE INTO metrics (outcome_id, name, value) VALUES (?, ?, ?);

-- name: devices
SELECT devices.id, devices.name, devices.is_gpu, runs.id, runs.started_at
FROM devices JOIN runs ON runs.id = (
    SELECT max(id) FROM runs WHERE device_id = devices.id AND purpose = 'sweep')
ORDER BY devices.id;

-- name: facts
SELECT name, value, NULL FROM run_facts WHERE run_id = ? ORDER BY position;

-- name: ceilings
SELECT name, value, value FROM run_ceilings WHERE run_id = ? ORDER BY name;

-- name: find_case
SELECT cases.id FROM cases JOIN devices ON devices.id = device_id WHERE devices.name = ? AND key = ?;

-- name: case
SELECT op, coalesce(name, op), key, label, arguments FROM cases WHERE id = ?;

-- name: cases
SELECT id FROM cases WHERE device_id = ? AND EXISTS (SELECT 1 FROM races WHERE case_id = cases.id)
ORDER BY op, id;

-- name: case_values
SELECT name, text, number, role FROM case_values WHERE case_id = ? ORDER BY position;

-- name: case_results
SELECT variant, kind, params, status, reason, score_s, prepare_s, run_s, ci_low_s, ci_high_s, samples,
       error, tolerance, winner, tied, is_current,
       (SELECT value FROM metrics WHERE outcome_id = results.outcome_id AND name = 'peak_device_bytes'),
       (SELECT group_concat(name || '=' || printf('%.6g', value), ' ') FROM metrics
        WHERE outcome_id = results.outcome_id AND name NOT GLOB 'peak_*'),
       (SELECT seed FROM races WHERE id = race_id), (SELECT timeout_s FROM races WHERE id = race_id),
       (SELECT lacked_memory FROM outcomes WHERE id = outcome_id)
FROM results WHERE case_id = ? ORDER BY winner DESC, score_s IS NULL, score_s, outcome_id;
