-- Version 2: what a plugin compiles at run time is part of its code, and thread settings no longer make
-- outcomes stale.

-- A fingerprint of the kernel sources that the candidate compiled, with the files that they include. It is
-- NULL if there were none, and 'unknown' in rows of version 1.
ALTER TABLE outcomes ADD COLUMN sources TEXT DEFAULT 'unknown';

-- A later sweep found that its variant compiles other sources now.
ALTER TABLE outcomes ADD COLUMN is_outdated INTEGER NOT NULL DEFAULT 0;

-- As JSON, each axis's type, limits, rule and default, for tables written without the operation's plugin.
ALTER TABLE cases ADD COLUMN axes TEXT;

-- A fingerprint of the facts that change only how work is scheduled. Their run_facts.matters is 2, and
-- they leave runs.environment.
ALTER TABLE runs ADD COLUMN scheduling TEXT NOT NULL DEFAULT '';

UPDATE run_facts SET matters = 2 WHERE matters AND name IN (
    'threads', 'OPENBLAS_NUM_THREADS', 'OMP_WAIT_POLICY', 'OMP_PROC_BIND', 'CUDA_LAUNCH_BLOCKING',
    'CUDA_DEVICE_MAX_CONNECTIONS');
CREATE TEMP TABLE fingerprints AS
SELECT run_id, environment AS before,
       hash(group_concat(iif(matters = 1, line, ''), '')) AS environment,
       hash(group_concat(iif(matters = 2, line, ''), '')) AS scheduling
FROM (SELECT run_id, environment, matters, name || '=' || value || char(10) AS line
      FROM runs JOIN run_facts ON run_id = id WHERE purpose = 'sweep' ORDER BY run_id, position)
GROUP BY run_id;
UPDATE revisions SET environment = f.environment FROM fingerprints f WHERE before = revisions.environment;
UPDATE runs SET (environment, scheduling) = (f.environment, f.scheduling) FROM fingerprints f WHERE run_id = id;
DROP TABLE fingerprints;

-- An outdated outcome is not current.
DROP VIEW results;
CREATE VIEW results AS
SELECT op, case_name, case_key, device, variant, kind, params, status, reason, score_s, prepare_s, run_s,
       ci_low_s, ci_high_s, samples, error,
       CASE WHEN won AND is_current THEN decides ELSE 0 END AS winner,
       CASE WHEN tied AND is_current THEN decides ELSE 0 END AS tied,
       is_current, tolerance, case_label, case_id, run_id, race_id, outcome_id, cause
FROM (
    SELECT cases.op, coalesce(cases.name, cases.op) AS case_name, cases.key AS case_key,
           cases.label AS case_label, devices.name AS device, variants.name AS variant, variants.kind,
           candidates.params, outcomes.*, outcomes.id AS outcome_id, races.case_id, races.run_id,
           (outcomes.code, outcomes.operation, runs.environment)
               IS (revisions.code, revisions.operation, revisions.environment) AND NOT is_outdated AS is_current,
           NOT EXISTS (SELECT 1 FROM later_races JOIN outcomes other ON other.race_id = later
                       WHERE earlier = races.id AND other.won) AS decides
    FROM outcomes
    JOIN races ON races.id = outcomes.race_id
    JOIN runs ON runs.id = races.run_id AND runs.purpose = 'sweep'
    JOIN cases ON cases.id = races.case_id
    JOIN devices ON devices.id = cases.device_id
    JOIN candidates ON candidates.id = outcomes.candidate_id
    JOIN variants ON variants.id = candidates.variant_id
    LEFT JOIN revisions ON revisions.device_id = devices.id AND revisions.variant_id = variants.id
    WHERE NOT EXISTS (SELECT 1 FROM later_races JOIN outcomes other ON other.race_id = later
                      WHERE earlier = races.id AND other.candidate_id = outcomes.candidate_id)
);
