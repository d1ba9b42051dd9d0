-- Version 3: a candidate of a config's variant keeps its conditions, for tables written without the config.

-- At which sizes it may run, in the form of harness/drivers/sweep/conditions.h. NULL is at any.
ALTER TABLE outcomes ADD COLUMN conditions TEXT;
