-- Keeps each outcome's first 100 samples and rounds them, so that a reference database is small.
-- The medians and intervals were taken before.
DELETE FROM samples WHERE position >= 100;
UPDATE samples SET prepare_s = round(prepare_s, 9), run_s = round(run_s, 9),
    host_prepare_s = CAST(printf('%.2g', host_prepare_s) AS REAL), host_run_s = CAST(printf('%.2g', host_run_s) AS REAL);
DELETE FROM run_facts WHERE name = 'gpu_uuid';
VACUUM;
