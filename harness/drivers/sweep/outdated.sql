-- The statements that find and mark outcomes whose run-time sources have changed.

-- name: compiled_outcomes
-- The current ones, smallest case first. Outcomes with the same last column need one check between them.
SELECT results.op, variant, rtrim(variant || ':' || params, ':'), case_key, sources, candidate_id, seed,
       candidate_id || ' ' || sources || ' ' || (
           SELECT group_concat(text) FROM case_values
           WHERE case_id = cases.id AND role = 'axis' AND number IS NULL)
FROM outcomes CROSS JOIN results ON outcome_id = outcomes.id
JOIN races ON races.id = outcomes.race_id JOIN cases ON cases.id = races.case_id
WHERE device_id = ? AND is_current AND sources IS NOT NULL AND outcomes.status != 'skipped'
  AND (sources != 'unknown' OR outcomes.status != 'declined')
ORDER BY bytes, flops, cases.id;

-- name: mark_outdated
-- Every outcome of a candidate's (?2) variant, but those that already have the new sources (?3).
UPDATE outcomes SET is_outdated = 1
WHERE NOT is_outdated AND sources IS NOT ?3
  AND candidate_id IN (SELECT id FROM candidates
                       WHERE variant_id = (SELECT variant_id FROM candidates WHERE id = ?2))
  AND race_id IN (SELECT races.id FROM races JOIN runs ON runs.id = run_id WHERE device_id = ?1);

-- name: mark_no_sources
UPDATE outcomes SET sources = NULL
WHERE sources = 'unknown' AND candidate_id = ?2
  AND race_id IN (SELECT races.id FROM races JOIN runs ON runs.id = run_id WHERE device_id = ?1);

-- name: current_candidates
-- Those of one variant (?2, ?3) that have parameters, and an outcome which counts.
SELECT DISTINCT candidates.id, variants.name || ':' || params
FROM variants JOIN candidates ON variant_id = variants.id JOIN outcomes ON candidate_id = candidates.id
JOIN races ON races.id = race_id JOIN runs ON runs.id = run_id
WHERE device_id = ?1 AND op = ?2 AND variants.name = ?3 AND params != '' AND NOT is_outdated;

-- name: mark_removed
UPDATE outcomes SET is_outdated = 1
WHERE candidate_id = ?2
  AND race_id IN (SELECT races.id FROM races JOIN runs ON runs.id = run_id WHERE device_id = ?1);
