-- Rounds a reference database's samples, so that it compresses better. The medians were taken before.
UPDATE samples SET prepare_s = round(prepare_s, 9), run_s = round(run_s, 9),
    host_prepare_s = CAST(printf('%.2g', host_prepare_s) AS REAL), host_run_s = CAST(printf('%.2g', host_run_s) AS REAL);
DELETE FROM run_facts WHERE name = 'gpu_uuid';
VACUUM;
