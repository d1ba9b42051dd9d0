-- The statements that record and read results, each under its name.

-- name: begin
BEGIN IMMEDIATE;

-- name: begin_deferred
BEGIN;

-- name: commit
COMMIT;

-- name: rollback
ROLLBACK;

-- name: identify
SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)
FROM pragma_application_id, pragma_user_version;

-- name: count_faults
SELECT count(*) FROM pragma_quick_check WHERE quick_check != 'ok';

-- name: attach_other
ATTACH ? AS other;

-- name: detach_other
DETACH other;

-- name: put_device
INSERT INTO devices (name, is_gpu) VALUES (?, ?)
ON CONFLICT (name) DO UPDATE SET is_gpu = excluded.is_gpu RETURNING id;

-- name: put_variant
INSERT INTO variants (op, name, kind, description, flags) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (op, name) DO UPDATE SET
    kind = excluded.kind, description = excluded.description, flags = excluded.flags
RETURNING id;

-- name: clear_revisions
DELETE FROM revisions WHERE device_id = ? AND variant_id IN (SELECT id FROM variants WHERE op = ?);

-- name: carry_revisions
UPDATE revisions SET operation = ?3, environment = ?4, noted_at = ?5
WHERE device_id = ?1 AND variant_id IN (SELECT id FROM variants WHERE op = ?2);

-- name: put_revision
REPLACE INTO revisions (device_id, variant_id, code, operation, environment, noted_at)
VALUES (?, ?, ?, ?, ?, ?);

-- name: add_run
INSERT INTO runs (uuid, device_id, purpose, started_at, command, seed, environment, scheduling)
VALUES (lower(hex(randomblob(16))), ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), ?, ?, ?, ?)
RETURNING id;

-- name: put_fact
REPLACE INTO run_facts (run_id, position, name, value, matters) VALUES (?, ?, ?, ?, ?);

-- name: put_time
REPLACE INTO run_times (run_id, name, seconds) VALUES (?, ?, ?);

-- name: add_ceiling
INSERT INTO run_ceilings (run_id, name, value) VALUES (?, ?, ?);

-- name: put_case
-- Only a sweep (?9) renames a case.
INSERT INTO cases (device_id, op, key, name, label, arguments, flops, bytes, axes)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?10)
ON CONFLICT (device_id, key) DO UPDATE SET
    name = coalesce(excluded.name, name),
    label = iif(?9, excluded.label, label), arguments = iif(?9, excluded.arguments, arguments),
    flops = excluded.flops, bytes = excluded.bytes, axes = excluded.axes
RETURNING id;

-- name: clear_case_values
DELETE FROM case_values WHERE case_id = ?;

-- name: add_case_value
INSERT INTO case_values (case_id, position, role, name, text, number, rule) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: add_race
-- It follows the case's other races even if the clock has been set back.
INSERT INTO races (run_id, case_id, seed, exhaustive, other_processes, ended_at)
SELECT ?1, ?2, ?3, ?4, ?5, max(?6, coalesce(max(ended_at) + 0.001, 0)) FROM races WHERE case_id = ?2
RETURNING id;

-- name: put_candidate
INSERT INTO candidates (variant_id, params) SELECT id, ?3 FROM variants WHERE op = ?1 AND name = ?2
ON CONFLICT (variant_id, params) DO UPDATE SET params = excluded.params RETURNING id;

-- name: add_outcome
INSERT INTO outcomes (race_id, candidate_id, code, operation, status, reason, score_s, prepare_s, run_s,
                      ci_low_s, ci_high_s, samples, error, tolerance, won, tied, cause, limit_s,
                      host_share, host_pace_s, sources)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id;

-- name: put_conditions
UPDATE outcomes SET conditions = ?2 WHERE id = ?1;

-- name: add_sample
INSERT INTO samples (outcome_id, position, prepare_s, run_s, host_prepare_s, host_run_s, sm_mhz,
                     throttle_reasons)
VALUES (?1, ?2, ?3, ?4, ?5, ?6, nullif(?7, 0), CASE WHEN ?7 THEN ?8 END);

-- name: add_metric
REPLACE INTO metrics (outcome_id, name, value) VALUES (?, ?, ?);

-- name: add_profile
INSERT INTO profiles (outcome_id, phase, captured, span_s, idle_s, launches, copies, copied_bytes, syncs,
                      diagnosis)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: add_profile_part
INSERT INTO profile_parts (outcome_id, phase, kind, name, calls, gpu_s, host_s) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: devices
SELECT devices.id, devices.name, devices.is_gpu, runs.id, runs.started_at
FROM devices JOIN runs ON runs.id = (
    SELECT id FROM runs WHERE device_id = devices.id AND purpose = 'sweep'
    ORDER BY started_at DESC, id DESC LIMIT 1)
ORDER BY devices.id;

-- name: facts
SELECT name, value, NULL FROM run_facts WHERE run_id = ? ORDER BY position;

-- name: facts_that_matter
SELECT name, value, NULL FROM run_facts WHERE run_id = ? AND matters ORDER BY position;

-- name: other_devices
SELECT DISTINCT devices.name, '', NULL FROM runs JOIN devices ON devices.id = device_id
WHERE NOT EXISTS (SELECT 1 FROM runs WHERE device_id = ?);

-- name: times
SELECT name, seconds, seconds FROM run_times WHERE run_id = ?;

-- name: ceilings
-- The latest that were measured on a run's device. A race from Python measures none.
SELECT name, value, value FROM run_ceilings WHERE run_id = (
    SELECT id FROM runs WHERE device_id = (SELECT device_id FROM runs WHERE id = ?)
    AND EXISTS (SELECT 1 FROM run_ceilings WHERE run_id = runs.id) ORDER BY started_at DESC, id DESC LIMIT 1)
ORDER BY name;

-- name: find_case
SELECT cases.id FROM cases JOIN devices ON devices.id = device_id WHERE devices.name = ? AND key = ?;

-- name: case
SELECT op, coalesce(name, op), key, label, arguments, id, flops, bytes, axes FROM cases WHERE id = ?;

-- name: cases
SELECT id FROM cases WHERE device_id = ?1 AND EXISTS (
    SELECT 1 FROM races JOIN runs ON runs.id = run_id WHERE case_id = cases.id
    AND (purpose = 'sweep' OR (?2 AND purpose = 'profile')));

-- name: case_values
SELECT name, text, number, role, rule FROM case_values WHERE case_id = ? ORDER BY position;

-- name: case_results
SELECT variant, results.kind, params, results.status, results.reason, results.score_s, results.prepare_s,
       results.run_s, results.ci_low_s, results.ci_high_s, results.samples, results.error,
       results.tolerance, winner, results.tied,
       CASE WHEN is_current THEN NULL
            WHEN revisions.code IS NULL THEN 'gone'
            WHEN revisions.environment != runs.environment THEN 'environment'
            WHEN revisions.operation != outcomes.operation THEN 'operation'
            ELSE 'code' END,
       (SELECT value FROM metrics WHERE outcome_id = results.outcome_id AND name = 'peak_device_bytes'),
       (SELECT group_concat(name || '=' || printf('%.6g', value), ' ') FROM metrics
        WHERE outcome_id = results.outcome_id AND name NOT GLOB 'peak_*' AND name != 'elapsed_s'),
       races.seed, races.exhaustive, limit_s, results.cause, flags, results.run_id, outcome_id,
       (SELECT value FROM metrics WHERE outcome_id = results.outcome_id AND name = 'peak_host_bytes'),
       (SELECT max(value) FROM metrics WHERE outcome_id = results.outcome_id
        -- IN would build a temporary table for each case.
        AND (+name = 'iterations' OR +name = 'products' OR +name = 'evaluations')),
       scheduling, outcomes.code, outcomes.conditions
FROM results
JOIN outcomes ON outcomes.id = outcome_id
JOIN races ON races.id = results.race_id
JOIN runs ON runs.id = results.run_id
JOIN variants ON variants.op = results.op AND variants.name = variant
LEFT JOIN revisions ON revisions.device_id = runs.device_id AND revisions.variant_id = variants.id
WHERE results.case_id = ? ORDER BY winner DESC, results.score_s IS NULL, results.score_s,
    results.status IN ('declined', 'skipped'), outcome_id;
