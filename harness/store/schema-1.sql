-- Version 1 of the database. Once released, a schema file never changes: the next version is a new file
-- that migrates this one.

CREATE TABLE devices (
    id      INTEGER PRIMARY KEY,
    name    TEXT NOT NULL UNIQUE, -- a GPU's model, or the CPU's where there is none
    is_gpu  INTEGER NOT NULL
);

CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    uuid        TEXT NOT NULL UNIQUE, -- identifies the run in any database
    device_id   INTEGER NOT NULL REFERENCES devices,
    purpose     TEXT NOT NULL,        -- 'sweep', 'bench' or 'profile'; only sweeps choose winners
    started_at  TEXT NOT NULL,        -- UTC
    command     TEXT NOT NULL,
    seed        INTEGER NOT NULL,
    environment TEXT NOT NULL         -- a fingerprint of the facts that change results
);

-- The card's UUID, versions, the CPU, the build, environment variables and any warning.
CREATE TABLE run_facts (
    run_id   INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL,
    matters  INTEGER NOT NULL, -- it is part of the run's fingerprint
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

CREATE TABLE run_ceilings (
    run_id INTEGER NOT NULL REFERENCES runs,
    name   TEXT NOT NULL,
    value  REAL,
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

-- Where a run's time went. The parts add up to its wall time.
CREATE TABLE run_times (
    run_id  INTEGER NOT NULL REFERENCES runs,
    name    TEXT NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (run_id, name)
) WITHOUT ROWID;

-- A case belongs to a device, because the default of `data` depends on whether that is a GPU.
CREATE TABLE cases (
    id        INTEGER PRIMARY KEY,
    device_id INTEGER NOT NULL REFERENCES devices,
    op        TEXT NOT NULL,
    key       TEXT NOT NULL,
    name      TEXT, -- the config section that last named it
    label     TEXT NOT NULL,
    arguments TEXT NOT NULL,
    flops     REAL,
    bytes     REAL,
    UNIQUE (device_id, key)
);

CREATE TABLE case_values (
    case_id  INTEGER NOT NULL REFERENCES cases,
    position INTEGER NOT NULL,
    role     TEXT NOT NULL, -- 'axis', 'file' (an axis that names one) or 'feature'
    name     TEXT NOT NULL,
    text     TEXT NOT NULL,
    number   REAL,
    rule     INTEGER NOT NULL, -- a gt_match
    PRIMARY KEY (case_id, position)
) WITHOUT ROWID;

CREATE TABLE variants (
    id          INTEGER PRIMARY KEY,
    op          TEXT NOT NULL,
    name        TEXT NOT NULL,
    kind        TEXT NOT NULL,
    description TEXT NOT NULL,
    flags       INTEGER NOT NULL, -- as in gt_variant
    UNIQUE (op, name)
);

CREATE TABLE candidates (
    id         INTEGER PRIMARY KEY,
    variant_id INTEGER NOT NULL REFERENCES variants,
    params     TEXT NOT NULL,
    UNIQUE (variant_id, params)
);

-- What each variant's fingerprints were at the last sweep on each device. An outcome with others is stale.
CREATE TABLE revisions (
    device_id   INTEGER NOT NULL REFERENCES devices,
    variant_id  INTEGER NOT NULL REFERENCES variants,
    code        TEXT NOT NULL,
    operation   TEXT NOT NULL, -- its generator and check
    environment TEXT NOT NULL,
    noted_at    REAL NOT NULL, -- seconds since 1970
    PRIMARY KEY (device_id, variant_id)
) WITHOUT ROWID;

CREATE TABLE races (
    id              INTEGER PRIMARY KEY,
    run_id          INTEGER NOT NULL REFERENCES runs,
    case_id         INTEGER NOT NULL REFERENCES cases,
    seed            INTEGER NOT NULL,
    exhaustive      INTEGER NOT NULL,
    other_processes INTEGER NOT NULL, -- on the GPU
    ended_at        REAL NOT NULL,    -- seconds since 1970; this orders races, since a merge gives new ids
    UNIQUE (case_id, run_id, ended_at)
);

CREATE TABLE outcomes (
    id           INTEGER PRIMARY KEY,
    race_id      INTEGER NOT NULL REFERENCES races,
    candidate_id INTEGER NOT NULL REFERENCES candidates,
    code         TEXT NOT NULL,
    operation    TEXT NOT NULL,
    status       TEXT NOT NULL,
    reason       TEXT,
    score_s      REAL,
    prepare_s    REAL,
    run_s        REAL,
    ci_low_s     REAL,
    ci_high_s    REAL,
    samples      INTEGER NOT NULL,
    error        REAL,
    tolerance    REAL,
    won          INTEGER NOT NULL,
    tied         INTEGER NOT NULL,
    cause        TEXT, -- 'no-gpu', 'budget', 'hopeless', 'memory', 'inputs', 'escape' or 'leak'
    limit_s      REAL, -- at which it was stopped
    host_share   REAL, -- the most of its score that the host's speed decides
    host_pace_s  REAL, -- what a fixed piece of work took the host, between its samples
    UNIQUE (race_id, candidate_id)
);

CREATE TABLE samples (
    outcome_id       INTEGER NOT NULL REFERENCES outcomes,
    position         INTEGER NOT NULL,
    prepare_s        REAL NOT NULL,
    run_s            REAL NOT NULL,
    host_prepare_s   REAL NOT NULL,
    host_run_s       REAL NOT NULL,
    sm_mhz           INTEGER,
    throttle_reasons INTEGER,
    PRIMARY KEY (outcome_id, position)
) WITHOUT ROWID;

CREATE TABLE metrics (
    outcome_id INTEGER NOT NULL REFERENCES outcomes,
    name       TEXT NOT NULL,
    value      REAL,
    PRIMARY KEY (outcome_id, name)
) WITHOUT ROWID;

-- What a profiler saw of a candidate's prepare or run. Counts and times are those of one call.
CREATE TABLE profiles (
    outcome_id   INTEGER NOT NULL REFERENCES outcomes,
    phase        TEXT NOT NULL, -- 'prepare' or 'run'
    captured     INTEGER NOT NULL, -- calls, of which this had the median span
    span_s       REAL NOT NULL, -- from the call to the end of its work, under the profiler
    idle_s       REAL NOT NULL, -- the part of that with nothing on the GPU
    launches     INTEGER NOT NULL,
    copies       INTEGER NOT NULL,
    copied_bytes INTEGER NOT NULL,
    syncs        INTEGER NOT NULL,
    diagnosis    TEXT,
    PRIMARY KEY (outcome_id, phase)
) WITHOUT ROWID;

CREATE TABLE profile_parts (
    outcome_id INTEGER NOT NULL,
    phase      TEXT NOT NULL,
    kind       TEXT NOT NULL, -- 'kernel', 'graph', 'copy', 'fill' or 'stage'
    name       TEXT NOT NULL,
    calls      INTEGER NOT NULL,
    gpu_s      REAL NOT NULL, -- for a stage, of the work that it queued
    host_s     REAL,          -- stages only
    PRIMARY KEY (outcome_id, phase, kind, name),
    FOREIGN KEY (outcome_id, phase) REFERENCES profiles
) WITHOUT ROWID;

-- For each race, the sweeps' races of the same case that came after it.
CREATE VIEW later_races AS
SELECT first.id AS earlier, second.id AS later
FROM races first CROSS JOIN races second ON second.case_id = first.case_id
CROSS JOIN runs ON runs.id = second.run_id
WHERE purpose = 'sweep' AND (second.ended_at, second.id) > (first.ended_at, first.id);

-- Each candidate's latest outcome in a sweep, on each case and device. The winner is that of the case's
-- latest race that had one, for as long as that outcome is its candidate's latest and is current.
-- It has no window function, which would make a query for one case read them all.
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
               IS (revisions.code, revisions.operation, revisions.environment) AS is_current,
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
