-- name: culprits
-- The candidates of a device (?1) and an operation (?2) whose latest outcome, on any case, is a crash of the
-- code that they still have.
SELECT name, reason FROM (
    SELECT rtrim(variants.name || ':' || params, ':') AS name, reason, status,
           outcomes.code = revisions.code AS is_current, max(outcomes.id)
    FROM cases JOIN races ON case_id = cases.id JOIN outcomes ON race_id = races.id
    JOIN candidates ON candidates.id = candidate_id JOIN variants ON variants.id = candidates.variant_id
    JOIN revisions ON revisions.device_id = ?1 AND revisions.variant_id = variants.id
    WHERE cases.device_id = ?1 AND cases.op = ?2 AND status != 'skipped'
    GROUP BY candidate_id)
WHERE status = 'crashed' AND is_current;
