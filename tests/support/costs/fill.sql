-- Fills every table from the table `residents`. `scene.rs` fills in what is in braces.

CREATE TEMPORARY VIEW everyone AS
SELECT *, 'resident:' || n AS owner, 'resident-' || n AS account FROM residents;
CREATE TEMPORARY TABLE busy AS
SELECT *, md5(n::text)::uuid AS id, now() + interval '1 day' AS later FROM everyone WHERE n % {busy_share} = 0;

INSERT INTO name_registry.owners (namespace, owner, version, changed_at, state, needs_name, name, name_key, look_key)
SELECT '{world}', owner, 1, now(), 'current', false, name, name_key, look_key FROM everyone;

INSERT INTO name_registry.changes (namespace, owner, version, changed_at, kind, needs_name, new_name, new_key, actor, position)
SELECT namespace, owner, 1, now(), 'created', false, name, name_key, account, last_position + 1 + n
FROM everyone, name_registry.namespaces WHERE namespace = '{world}';
UPDATE name_registry.namespaces SET last_position = last_position + {count} WHERE namespace = '{world}';

INSERT INTO name_registry.owners (namespace, owner, version, changed_at, state, needs_name, name, name_key, look_key)
SELECT '{tagged}', owner, 1, now(), 'current', false, name || tag, name_key || tag, look_key || translate(tag, '01', '{look_of_digits}')
FROM (
    SELECT owner, name, name_key, look_key, n % 10000 FROM busy WHERE name_key <> '{full_key}'
    UNION ALL
    SELECT 'namesake:' || n, '{full_name}', '{full_key}', '{full_look}', n FROM generate_series(0, 9999) AS n
) AS parts (owner, name, name_key, look_key, number), LATERAL (SELECT '#' || lpad(number::text, 4, '0')) AS t (tag)
ON CONFLICT DO NOTHING;

INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, owner, ends_at)
SELECT '{world}', 'former', name || '~', name_key || '~', look_key || '~', account, owner, later FROM busy;

INSERT INTO name_registry.requests (namespace, actor, request_id, part, owner, version, ends_at)
SELECT '{world}', account, id, 0, owner, 1, later FROM busy;

INSERT INTO name_registry.hold_records (namespace, recorded_at, id, is_lift, kind, name, name_key, account, owner, left_by, actor)
SELECT '{world}', now(), id, false, 'promised', name, name_key, account, owner, owner, account FROM busy;

INSERT INTO name_registry.rates SELECT '{world}', account, 'check', later FROM busy;
INSERT INTO name_registry.effects SELECT '{world}', n + 1, 'other' FROM busy;
INSERT INTO name_registry.passports SELECT id, '{world}', owner FROM busy;
INSERT INTO name_registry.admissions SELECT '{world}', id, true FROM busy;

INSERT INTO name_registry.import_rows (namespace, job, position, rank, origin, fate, owner)
SELECT '{world}', 'other', n, 0, 'row', 'keep', owner FROM busy;

INSERT INTO name_registry.write_locks (namespace_hash, namespace, target, was_undisturbed)
SELECT name_registry.r3_namespace_hash('{world}'), '{world}', n, true FROM busy;
