-- Every released column of the view, and the samples behind each row.
SELECT printf('%s,%s,%s,%s,%s,%s,%s,%s,%s,%.9g,%.9g,%.9g,%.9g,%.9g,%d,%.9g,%d,%d,%d,%.9g,%s,%s,%d',
              op, case_name, case_key, device, variant, kind, params, status, reason, score_s, prepare_s, run_s,
              ci_low_s, ci_high_s, samples, error, winner, tied, is_current, tolerance, case_label, cause,
              (SELECT count(*) FROM samples WHERE samples.outcome_id = results.outcome_id)) || char(10)
FROM results WHERE case_id AND run_id AND race_id ORDER BY case_key, variant, params;
