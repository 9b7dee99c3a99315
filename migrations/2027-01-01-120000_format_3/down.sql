-- Nothing: the routines of earlier releases are gone, and format 3 cannot be turned back.
SELECT;
