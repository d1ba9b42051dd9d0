-- Cuts an export of Nsight Systems down to what gputune reads, which also drops the environment and
-- the paths that it records. The exports here are from an H100 and nsys 2025.3:
--   loop   gputune profile gemm n=16 batch=40 --variants cublas-loop,cublas-strided
--   norm   gputune profile expm matrix=dense n=2048 tol=1e-4 --variants taylor-norm:buffers=swap,taylor-fused
--   graph  nsys profile -t cuda,nvtx -c cudaProfilerApi gputune profile --in-process solve n=32 --variants cg-graph:precond=none
-- Usage: nsys export --type sqlite -o NAME.sqlite NAME.nsys-rep && sqlite3 NAME.sqlite <trim.sql
DELETE FROM StringIds WHERE id NOT IN (
    SELECT nameId FROM CUPTI_ACTIVITY_KIND_RUNTIME
    UNION SELECT shortName FROM CUPTI_ACTIVITY_KIND_KERNEL UNION SELECT demangledName FROM CUPTI_ACTIVITY_KIND_KERNEL);
DELETE FROM NVTX_EVENTS WHERE text GLOB 'detail gpu_uuid=*';
PRAGMA writable_schema = ON;
DELETE FROM sqlite_master WHERE tbl_name NOT IN ('StringIds', 'NVTX_EVENTS')
    AND tbl_name NOT GLOB 'CUPTI_ACTIVITY_KIND_[KMRG]*';
PRAGMA writable_schema = RESET;
PRAGMA page_size = 512;
VACUUM;
