-- Gives the sweeps of test_report.c known times. On rig, honest takes 2 ms, and slow, which is made the
-- naive one, takes n ms. On gemm, time falls as n grows.
UPDATE devices SET name = 'Test GPU', is_gpu = 1;
UPDATE variants SET kind = 'naive' WHERE name = 'slow';
UPDATE cases SET flops = 1000, bytes = 100 WHERE op = 'rig';
INSERT INTO run_ceilings SELECT id, 'copy_bytes_per_s', 1e6 FROM runs UNION SELECT id, 'fp32_flops_per_s', 1e7 FROM runs;
CREATE TEMP TABLE planted AS
SELECT outcome_id, CASE variant WHEN 'honest' THEN 2e-3 WHEN 'slow' THEN 1e-3 * n.number
                                ELSE 1e-3 * batch.number / n.number END AS score,
       op = 'gemm' OR (variant = 'slow') = (n.number = 1) AS wins
FROM results JOIN case_values n ON n.case_id = results.case_id AND n.name = 'n'
LEFT JOIN case_values batch ON batch.case_id = results.case_id AND batch.name = 'batch'
WHERE status = 'ok';
UPDATE outcomes SET score_s = score, ci_low_s = 0.99 * score, ci_high_s = 1.01 * score, won = wins, tied = 0
FROM planted WHERE outcome_id = id;
