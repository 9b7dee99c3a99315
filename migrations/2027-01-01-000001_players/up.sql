-- For a request that a merge brought along: its result, as it was where it was carried out. That has
-- only the namespace if the request has no change to show.
ALTER TABLE name_registry.requests ADD COLUMN carried name_registry.change;
