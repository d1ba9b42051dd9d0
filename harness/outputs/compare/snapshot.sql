-- One snapshot of a comparison. The rows are in order of case and candidate. A variant with the flag GT_ON_HOST (16)
-- counts as of the kind cpu.

-- name: snapshot_runs
SELECT runs.id, devices.name, purpose, started_at, command,
       (SELECT count(DISTINCT case_id) FROM races WHERE run_id = runs.id)
FROM runs JOIN devices ON devices.id = device_id WHERE runs.id = coalesce(?, runs.id) ORDER BY started_at, runs.id;

-- name: snapshot_facts
-- Less the timer's calibration, which differs a little every time.
SELECT name, value, NULL FROM (
    SELECT position, name, value FROM run_facts WHERE run_id = ?1 AND name NOT IN ('head_start_us', 'event_gap_us')
    UNION ALL SELECT 1000, 'seed', seed FROM runs WHERE id = ?1)
ORDER BY position;

-- name: snapshot_of_device
SELECT case_key, case_label, rtrim(variant || ':' || params, ':') AS name,
       (SELECT iif(flags & 16, 'cpu', v.kind) FROM variants v WHERE v.op = r.op AND v.name = r.variant), r.status, r.reason, r.score_s,
       r.ci_low_s, r.ci_high_s, r.samples, winner, limit_s, code || coalesce(nullif(sources, 'unknown'), ''),
       host_share, host_pace_s, r.cause
FROM results r JOIN outcomes ON outcomes.id = outcome_id
WHERE device = ? AND is_current ORDER BY case_key, name;

-- name: snapshot_of_run
-- A case that two sections name may have been raced twice; the later outcome counts.
SELECT key, label, name, kind, status, reason, score_s, ci_low_s, ci_high_s, samples,
       won AND race_id = deciding_race, limit_s, code || coalesce(nullif(sources, 'unknown'), ''),
       host_share, host_pace_s, cause
FROM (
    SELECT key, label, rtrim(variants.name || ':' || params, ':') AS name,
           iif(flags & 16, 'cpu', kind) AS kind, outcomes.*,
           max(iif(won, race_id, 0)) OVER (PARTITION BY case_id) AS deciding_race,
           max(race_id) OVER (PARTITION BY case_id, candidate_id) AS latest
    FROM outcomes JOIN races ON races.id = race_id JOIN cases ON cases.id = case_id
    JOIN candidates ON candidates.id = candidate_id JOIN variants ON variants.id = variant_id
    WHERE run_id = ?)
WHERE race_id = latest ORDER BY key, name;
