-- What the report reads besides the current results.

-- name: report_samples
SELECT prepare_s / ?2 + run_s FROM samples WHERE outcome_id = ?1;

-- name: report_variants
SELECT count(*) FROM revisions JOIN variants ON variants.id = variant_id WHERE device_id = ? AND op = ?;

-- name: report_elapsed
-- In the order of the races. It takes outcomes that later ones replaced, but none that is stale.
SELECT race_id, variants.name || ':' || params, value
FROM races JOIN runs ON runs.id = run_id CROSS JOIN outcomes ON race_id = races.id
CROSS JOIN metrics ON outcome_id = outcomes.id AND metrics.name = 'elapsed_s'
JOIN candidates ON candidates.id = candidate_id JOIN variants ON variants.id = candidates.variant_id
JOIN revisions ON revisions.device_id = runs.device_id AND revisions.variant_id = variants.id
WHERE case_id = ? AND purpose = 'sweep' AND NOT is_outdated
AND (outcomes.code, outcomes.operation, runs.environment) = (revisions.code, revisions.operation, revisions.environment)
ORDER BY ended_at, races.id;

-- name: report_profiles
-- Each candidate's latest.
SELECT name, phase, span_s, idle_s, launches, copies, copied_bytes, syncs, diagnosis, outcome_id
FROM profiles JOIN (
    SELECT outcomes.id, rtrim(variants.name || ':' || params, ':') AS name, max(ended_at)
    FROM races JOIN runs ON runs.id = run_id JOIN outcomes ON race_id = races.id
    JOIN candidates ON candidates.id = candidate_id JOIN variants ON variants.id = variant_id
    WHERE case_id = ? AND purpose = 'profile' GROUP BY candidate_id) ON id = outcome_id
ORDER BY name, phase;

-- name: report_parts
SELECT kind, name, calls, gpu_s, host_s FROM profile_parts WHERE outcome_id = ? AND phase = ?
ORDER BY kind = 'stage', gpu_s DESC, host_s DESC;

-- name: report_repeats
-- The device's last few sweeps that have a winner for a case that another of its sweeps has one for.
WITH decided AS (
    SELECT DISTINCT case_id, run_id FROM races JOIN runs ON runs.id = run_id
    WHERE device_id = ?1 AND purpose = 'sweep' AND EXISTS (SELECT 1 FROM outcomes WHERE race_id = races.id AND won))
SELECT * FROM (
    SELECT id, started_at, id FROM runs WHERE id IN (
        SELECT run_id FROM decided WHERE case_id IN (SELECT case_id FROM decided GROUP BY 1 HAVING count(*) > 1))
    ORDER BY started_at DESC, id DESC LIMIT 6)
ORDER BY 2, 1;

-- name: report_run_winner
SELECT variants.name, score_s FROM races JOIN outcomes ON race_id = races.id AND won
JOIN candidates ON candidates.id = candidate_id JOIN variants ON variants.id = variant_id
WHERE case_id = ? AND run_id = ? ORDER BY ended_at DESC LIMIT 1;
