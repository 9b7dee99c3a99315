-- For a request that a merge brought along: its result, as it was where it was carried out. That has
-- only the namespace if the request has no change to show.
ALTER TABLE name_registry.requests ADD COLUMN carried name_registry.change;

-- What a server's word lists say of a name that only the database knew. `words` is their digest.
CREATE TYPE name_registry.screening AS (words text, name text, is_banned boolean);
