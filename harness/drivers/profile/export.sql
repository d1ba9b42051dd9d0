-- Reads the SQLite export of Nsight Systems. It leaves out a table that would be empty. Times are in
-- nanoseconds, and a globalTid is its process's globalPid plus the thread in the low 24 bits.

-- name: export_has
SELECT count(*) FROM sqlite_master WHERE name = ?;

-- name: export_capture
-- The last mark with this text starts the capture.
SELECT start, globalTid, domainId FROM NVTX_EVENTS WHERE eventType = 34 AND text = ? ORDER BY start;

-- name: export_cases
SELECT DISTINCT text FROM NVTX_EVENTS WHERE eventType = 59 AND category = 2 AND (globalTid, domainId) IN (
    SELECT globalTid, domainId FROM NVTX_EVENTS WHERE eventType = 34 AND text GLOB 'case=*');

-- name: export_marks
SELECT text FROM NVTX_EVENTS WHERE eventType = 34 AND start >= ?1 AND globalTid = ?2 AND domainId = ?3
ORDER BY start;

-- The rest give: start, end, name, a number, and when the host queued it if that is known.

-- name: export_ranges
SELECT start, end, text, category - 1, start FROM NVTX_EVENTS
WHERE eventType = 59 AND end IS NOT NULL AND start >= ?1 AND globalTid = ?2 AND domainId = ?3
ORDER BY start, category;

-- name: export_calls
SELECT start, end, value, 0, start FROM CUPTI_ACTIVITY_KIND_RUNTIME JOIN StringIds ON id = nameId
WHERE start >= ?1 AND globalTid >> 24 = ?2 >> 24 ORDER BY start;

-- name: export_kernels
-- CUTLASS's kernels all have the short name Kernel or Kernel2.
SELECT work.start, work.end, CASE WHEN short.value GLOB 'Kernel*' THEN long.value ELSE short.value END, 0,
       min(call.start)
FROM CUPTI_ACTIVITY_KIND_KERNEL work
JOIN StringIds short ON short.id = shortName JOIN StringIds long ON long.id = demangledName
LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME call
    ON call.correlationId = work.correlationId AND call.globalTid >> 24 = ?2 >> 24
WHERE work.start >= ?1 AND globalPid >> 24 = ?2 >> 24 GROUP BY work.rowid;

-- name: export_copies
SELECT work.start, work.end,
       CASE copyKind WHEN 1 THEN 'to the device' WHEN 2 THEN 'to the host' WHEN 8 THEN 'within the device'
                     ELSE 'of another kind' END,
       bytes, min(call.start)
FROM CUPTI_ACTIVITY_KIND_MEMCPY work
LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME call
    ON call.correlationId = work.correlationId AND call.globalTid >> 24 = ?2 >> 24
WHERE work.start >= ?1 AND globalPid >> 24 = ?2 >> 24 GROUP BY work.rowid;

-- name: export_fills
SELECT work.start, work.end, 'memset', bytes, min(call.start)
FROM CUPTI_ACTIVITY_KIND_MEMSET work
LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME call
    ON call.correlationId = work.correlationId AND call.globalTid >> 24 = ?2 >> 24
WHERE work.start >= ?1 AND globalPid >> 24 = ?2 >> 24 GROUP BY work.rowid;

-- name: export_graphs
SELECT work.start, work.end, 'traced whole', 0, min(call.start)
FROM CUPTI_ACTIVITY_KIND_GRAPH_TRACE work
LEFT JOIN CUPTI_ACTIVITY_KIND_RUNTIME call
    ON call.correlationId = work.correlationId AND call.globalTid >> 24 = ?2 >> 24
WHERE work.start >= ?1 AND globalPid >> 24 = ?2 >> 24 GROUP BY work.rowid;
