-- Nothing: servers of the earlier release work on the upgraded tables.
SELECT;
