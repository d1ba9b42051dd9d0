-- Copies into the main database what it lacks of the one attached as `other`. Rows are matched by what
-- names them in any database, never by id.

-- name: merge_other
INSERT INTO main.devices (name, is_gpu) SELECT name, is_gpu FROM other.devices WHERE true
ON CONFLICT DO NOTHING;
CREATE TEMP TABLE device_ids (theirs INTEGER PRIMARY KEY, ours INTEGER);
INSERT INTO device_ids SELECT t.id, o.id FROM other.devices t JOIN main.devices o USING (name);

INSERT INTO main.variants (op, name, kind, description, flags)
SELECT op, name, kind, description, flags FROM other.variants WHERE true ON CONFLICT DO NOTHING;
CREATE TEMP TABLE variant_ids (theirs INTEGER PRIMARY KEY, ours INTEGER, op TEXT);
INSERT INTO variant_ids SELECT t.id, o.id, op FROM other.variants t JOIN main.variants o USING (op, name);

INSERT INTO main.candidates (variant_id, params)
SELECT ours, params FROM other.candidates JOIN variant_ids ON theirs = variant_id WHERE true
ON CONFLICT DO NOTHING;
CREATE TEMP TABLE candidate_ids (theirs INTEGER PRIMARY KEY, ours INTEGER);
INSERT INTO candidate_ids
SELECT t.id, o.id FROM other.candidates t JOIN variant_ids ON theirs = t.variant_id
JOIN main.candidates o ON (o.variant_id, o.params) = (ours, t.params);

-- For each device and operation, the later sweep says what is current.
CREATE TEMP TABLE later AS
SELECT d.ours AS device_id, v.ours AS variant_id, v.theirs, op, code, operation, environment, noted_at
FROM other.revisions t JOIN device_ids d ON d.theirs = t.device_id JOIN variant_ids v ON v.theirs = t.variant_id
WHERE t.noted_at > (SELECT coalesce(max(noted_at), 0) FROM main.revisions o
                    JOIN main.variants ON variants.id = o.variant_id
                    WHERE o.device_id = d.ours AND variants.op = v.op);
DELETE FROM main.revisions WHERE (device_id, variant_id) IN (
    SELECT device_id, id FROM later JOIN main.variants USING (op));
INSERT INTO main.revisions (device_id, variant_id, code, operation, environment, noted_at)
SELECT device_id, variant_id, code, operation, environment, noted_at FROM later;
UPDATE main.variants SET (kind, description, flags) = (t.kind, t.description, t.flags)
FROM later JOIN other.variants t ON t.id = later.theirs
WHERE variants.id = later.variant_id
  AND noted_at = (SELECT max(noted_at) FROM main.revisions WHERE variant_id = later.variant_id);

-- A run that was merged while under way has since added to its times and its warning.
INSERT INTO main.runs (uuid, device_id, purpose, started_at, command, seed, environment, scheduling)
SELECT uuid, ours, purpose, started_at, command, seed, environment, scheduling
FROM other.runs JOIN device_ids ON theirs = device_id ORDER BY id ON CONFLICT DO NOTHING;
CREATE TEMP TABLE run_ids (theirs INTEGER PRIMARY KEY, ours INTEGER);
INSERT INTO run_ids SELECT t.id, o.id FROM other.runs t JOIN main.runs o USING (uuid);
INSERT INTO main.run_facts (run_id, position, name, value, matters)
SELECT ours, position, name, value, matters FROM other.run_facts JOIN run_ids ON theirs = run_id WHERE true
ON CONFLICT DO NOTHING;
INSERT INTO main.run_ceilings (run_id, name, value)
SELECT ours, name, value FROM other.run_ceilings JOIN run_ids ON theirs = run_id WHERE true
ON CONFLICT DO NOTHING;
INSERT INTO main.run_times (run_id, name, seconds)
SELECT ours, name, seconds FROM other.run_times JOIN run_ids ON theirs = run_id WHERE true
ON CONFLICT DO UPDATE SET seconds = excluded.seconds WHERE excluded.seconds > seconds;

INSERT INTO main.cases (device_id, op, key, name, label, arguments, flops, bytes, axes)
SELECT ours, op, key, name, label, arguments, flops, bytes, axes
FROM other.cases JOIN device_ids ON theirs = device_id ORDER BY id
ON CONFLICT DO UPDATE SET name = coalesce(name, excluded.name), axes = coalesce(axes, excluded.axes)
WHERE (name IS NULL AND excluded.name IS NOT NULL) OR (axes IS NULL AND excluded.axes IS NOT NULL);
CREATE TEMP TABLE case_ids (theirs INTEGER PRIMARY KEY, ours INTEGER, is_new INTEGER);
INSERT INTO case_ids
SELECT t.id, o.id, NOT EXISTS (SELECT 1 FROM main.case_values WHERE case_id = o.id)
FROM other.cases t JOIN device_ids ON theirs = t.device_id
JOIN main.cases o ON (o.device_id, o.key) = (ours, t.key);
INSERT INTO main.case_values (case_id, position, role, name, text, number, rule)
SELECT ours, position, role, name, text, number, rule
FROM other.case_values JOIN case_ids ON theirs = case_id WHERE is_new;

-- An outcome that was merged before may have been found outdated since.
UPDATE main.outcomes SET is_outdated = 1 WHERE NOT is_outdated AND (race_id, candidate_id) IN (
    SELECT o.id, n.ours FROM other.outcomes JOIN other.races t ON t.id = race_id
    JOIN run_ids r ON r.theirs = t.run_id JOIN case_ids c ON c.theirs = t.case_id
    JOIN candidate_ids n ON n.theirs = candidate_id
    JOIN main.races o ON (o.case_id, o.run_id, o.ended_at) = (c.ours, r.ours, t.ended_at)
    WHERE is_outdated);

-- These last two lists hold only what is new.
CREATE TEMP TABLE race_ids (theirs INTEGER PRIMARY KEY, ours INTEGER, run INTEGER, of_case INTEGER);
INSERT INTO race_ids
SELECT t.id, row_number() OVER (ORDER BY t.id) + (SELECT coalesce(max(id), 0) FROM main.races), r.ours, c.ours
FROM other.races t JOIN run_ids r ON r.theirs = t.run_id JOIN case_ids c ON c.theirs = t.case_id
WHERE NOT EXISTS (SELECT 1 FROM main.races o WHERE (o.case_id, o.run_id, o.ended_at) = (c.ours, r.ours, t.ended_at));
INSERT INTO main.races (id, run_id, case_id, seed, exhaustive, other_processes, ended_at)
SELECT ours, run, of_case, seed, exhaustive, other_processes, ended_at
FROM other.races JOIN race_ids ON theirs = id;

CREATE TEMP TABLE outcome_ids (theirs INTEGER PRIMARY KEY, ours INTEGER, race INTEGER);
INSERT INTO outcome_ids
SELECT id, row_number() OVER (ORDER BY id) + (SELECT coalesce(max(id), 0) FROM main.outcomes), ours
FROM other.outcomes JOIN race_ids ON theirs = race_id;
INSERT INTO main.outcomes (id, race_id, candidate_id, code, operation, status, reason, score_s, prepare_s,
                           run_s, ci_low_s, ci_high_s, samples, error, tolerance, won, tied, cause, limit_s,
                           host_share, host_pace_s, sources, is_outdated, conditions)
SELECT o.ours, race, c.ours, code, operation, status, reason, score_s, prepare_s,
       run_s, ci_low_s, ci_high_s, samples, error, tolerance, won, tied, cause, limit_s,
       host_share, host_pace_s, sources, is_outdated, conditions
FROM other.outcomes JOIN outcome_ids o ON o.theirs = id JOIN candidate_ids c ON c.theirs = candidate_id;
INSERT INTO main.samples (outcome_id, position, prepare_s, run_s, host_prepare_s, host_run_s, sm_mhz,
                          throttle_reasons)
SELECT ours, position, prepare_s, run_s, host_prepare_s, host_run_s, sm_mhz, throttle_reasons
FROM other.samples JOIN outcome_ids ON theirs = outcome_id;
INSERT INTO main.metrics (outcome_id, name, value)
SELECT ours, name, value FROM other.metrics JOIN outcome_ids ON theirs = outcome_id;
INSERT INTO main.profiles (outcome_id, phase, captured, span_s, idle_s, launches, copies, copied_bytes,
                           syncs, diagnosis)
SELECT ours, phase, captured, span_s, idle_s, launches, copies, copied_bytes, syncs, diagnosis
FROM other.profiles JOIN outcome_ids ON theirs = outcome_id;
INSERT INTO main.profile_parts (outcome_id, phase, kind, name, calls, gpu_s, host_s)
SELECT ours, phase, kind, name, calls, gpu_s, host_s
FROM other.profile_parts JOIN outcome_ids ON theirs = outcome_id;

-- As within one database, being out of budget does not hide an outcome that still holds.
CREATE TEMP TABLE swept AS
SELECT outcomes.id, cause IS 'budget' AS is_out_of_budget, case_id, candidate_id, code, operation, environment, ended_at
FROM main.outcomes JOIN main.races ON races.id = race_id JOIN main.runs ON runs.id = run_id
WHERE purpose = 'sweep' AND NOT is_outdated AND case_id IN (SELECT of_case FROM race_ids);
CREATE TEMP TABLE hiding AS
SELECT late.id FROM swept late JOIN swept early USING (case_id, candidate_id, code, operation, environment)
WHERE late.is_out_of_budget AND NOT early.is_out_of_budget AND early.ended_at < late.ended_at;
DELETE FROM main.samples WHERE outcome_id IN hiding;
DELETE FROM main.metrics WHERE outcome_id IN hiding;
DELETE FROM main.outcomes WHERE id IN hiding;

-- name: merged_races
SELECT count(*) FROM race_ids;

-- name: forget_other
DROP TABLE device_ids;
DROP TABLE variant_ids;
DROP TABLE candidate_ids;
DROP TABLE later;
DROP TABLE run_ids;
DROP TABLE case_ids;
DROP TABLE race_ids;
DROP TABLE outcome_ids;
DROP TABLE swept;
DROP TABLE hiding;

-- name: holdings
SELECT device, count(*), sum(NOT is_current) FROM (
    SELECT device, max(is_current) AS is_current FROM results GROUP BY device, case_id)
GROUP BY device;
