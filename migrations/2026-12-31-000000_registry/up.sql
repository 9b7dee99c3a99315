-- Conventions of every table:
--
-- * A namespace is the text `scope:class` and an owner is `kind:id`.
-- * The namespace is in every unique index, so Citus can distribute by it.
-- * Keys are COLLATE "C": an operating system update must not reorder a unique index.
-- * A secondary index is partial on its own column even where that is never null. A query that
--   does not name the column then cannot use it, which the planner would otherwise do on a
--   near-empty table, and go on doing from its cache after the table has grown.
-- * An index that serves no range has the namespace last, which halves the comparisons.

-- Namespaces and locks -------------------------------------------------------------------------

CREATE TYPE name_registry.namespace_state AS ENUM ('open', 'paused', 'merged');

CREATE TABLE name_registry.namespaces (
    namespace       text COLLATE "C" PRIMARY KEY,
    key_scheme      text NOT NULL,
    state           name_registry.namespace_state NOT NULL DEFAULT 'open',
    -- The namespace whose import paused this one, or that it was merged into.
    successor       text COLLATE "C",
    last_position   bigint NOT NULL DEFAULT 0,
    dropped_through bigint NOT NULL DEFAULT 0
);

-- A writer shares one gate of its namespace until it commits; an import updates them all to wait
-- for the writers in flight. There are several because sharing one row would cost a multixact
-- for every write.
CREATE TABLE name_registry.gates (
    namespace text COLLATE "C" NOT NULL,
    gate      integer NOT NULL,
    -- The namespace's key scheme while it is open, otherwise null.
    open_to   text,
    PRIMARY KEY (gate, namespace)
) WITH (fillfactor = 50);

-- A row to lock for each actor, owner and key that was written to lately, by hash.
CREATE TABLE name_registry.locks (
    namespace text COLLATE "C" NOT NULL,
    target    bigint NOT NULL,
    PRIMARY KEY (namespace, target)
) WITH (fillfactor = 70);

-- Who has which name ---------------------------------------------------------------------------

CREATE TYPE name_registry.owner_state AS ENUM ('current', 'released', 'moved', 'erased');

-- A released owner keeps its last name here for a restore, but no right to it.
CREATE TABLE name_registry.owners (
    version    bigint NOT NULL,
    changed_at timestamptz NOT NULL,
    renamed_at timestamptz,
    state      name_registry.owner_state NOT NULL,
    needs_name boolean NOT NULL,
    namespace  text COLLATE "C" NOT NULL,
    owner      text COLLATE "C" NOT NULL,
    name       text,
    name_key   text COLLATE "C",
    look_key   text COLLATE "C",
    PRIMARY KEY (namespace, owner)
);

CREATE UNIQUE INDEX owners_one_per_name ON name_registry.owners (namespace, name_key)
    WHERE state = 'current' AND name_key IS NOT NULL;
-- Not unique: imported twins coexist.
CREATE INDEX owners_by_look ON name_registry.owners (look_key, namespace)
    WHERE state = 'current' AND look_key IS NOT NULL;

-- The last four are holds: on a former name, on the name of an owner that was released or moved
-- away, promised to an account, and blocked by staff.
CREATE TYPE name_registry.claim_kind AS ENUM (
    'reserved', 'prepared', 'former', 'vacated', 'promised', 'blocked'
);

-- Every right to a name that nobody bears now. A lapsed row means nothing and waits for a sweep.
CREATE TABLE name_registry.claims (
    -- Null is for good. A prepared claim does not lapse: it is overdue from then on.
    ends_at       timestamptz,
    kind          name_registry.claim_kind NOT NULL,
    end_is_secret boolean NOT NULL DEFAULT false,
    namespace     text COLLATE "C" NOT NULL,
    name          text NOT NULL,
    name_key      text COLLATE "C" NOT NULL,
    look_key      text COLLATE "C" NOT NULL,
    -- Whom it is kept for; empty for nobody.
    actor         text COLLATE "C" NOT NULL,
    owner         text COLLATE "C",
    -- Set when the owner is still to be created.
    new_kind      text,
    token_hashes  bytea[],
    generation    uuid,
    world         text,
    placed_by     text COLLATE "C",
    reason        text,
    -- The job of the merge that brought this hold.
    copied_by     text
);

-- The key. As a primary key it could not be partial, and this table is near-empty most of the time.
CREATE UNIQUE INDEX claims_by_name ON name_registry.claims (namespace, name_key, kind, actor)
    WHERE name_key IS NOT NULL;
ALTER TABLE name_registry.claims REPLICA IDENTITY FULL;

CREATE INDEX claims_by_look ON name_registry.claims (look_key, namespace)
    WHERE look_key IS NOT NULL;
CREATE INDEX claims_by_actor ON name_registry.claims (actor, namespace, kind)
    WHERE actor IS NOT NULL;
CREATE INDEX claims_by_owner ON name_registry.claims (owner, namespace)
    WHERE owner IS NOT NULL;
CREATE INDEX claims_by_staff ON name_registry.claims (placed_by, namespace)
    WHERE placed_by IS NOT NULL;
CREATE INDEX claims_by_end ON name_registry.claims (namespace, ends_at)
    WHERE ends_at IS NOT NULL AND kind <> 'prepared';
CREATE UNIQUE INDEX claims_by_generation ON name_registry.claims (namespace, generation)
    WHERE generation IS NOT NULL;

-- For hosts to join.
CREATE VIEW name_registry.current_names AS
SELECT o.namespace,
       o.owner,
       split_part(o.owner, ':', 1)               AS owner_kind,
       substr(o.owner, strpos(o.owner, ':') + 1) AS owner_id,
       o.name,
       o.name_key,
       o.needs_name,
       o.version
FROM name_registry.owners AS o
-- A second item in FROM is what makes PostgreSQL refuse writes through the view.
CROSS JOIN (SELECT) AS read_only
WHERE o.state = 'current';

-- History, requests and the outbox -------------------------------------------------------------

CREATE TYPE name_registry.change_kind AS ENUM (
    'created', 'renamed', 'forced', 'released', 'restored', 'moved_out', 'moved_in',
    'imported', 'merged', 'displaced', 'erased'
);

CREATE TABLE name_registry.changes (
    version        bigint NOT NULL,
    changed_at     timestamptz NOT NULL,
    -- Given after the change has committed, by the next reader of the outbox.
    position       bigint,
    kind           name_registry.change_kind NOT NULL,
    needs_name     boolean NOT NULL,
    namespace      text COLLATE "C" NOT NULL,
    owner          text COLLATE "C" NOT NULL,
    old_name       text,
    old_key        text COLLATE "C",
    new_name       text,
    new_key        text COLLATE "C",
    actor          text COLLATE "C",
    reason         text,
    -- The same owner on the other side of a transfer or a merge.
    peer_namespace text COLLATE "C",
    peer_owner     text COLLATE "C",
    generation     uuid,
    PRIMARY KEY (namespace, owner, version)
);

CREATE INDEX changes_unnumbered ON name_registry.changes (namespace, changed_at)
    WHERE position IS NULL;
CREATE UNIQUE INDEX changes_by_position ON name_registry.changes (namespace, position)
    WHERE position IS NOT NULL;
CREATE INDEX changes_by_old_key ON name_registry.changes (old_key, namespace)
    WHERE old_key IS NOT NULL;
CREATE INDEX changes_by_new_key ON name_registry.changes (new_key, namespace)
    WHERE new_key IS NOT NULL;
CREATE INDEX changes_by_actor ON name_registry.changes (actor, namespace)
    WHERE actor IS NOT NULL;
CREATE INDEX changes_by_peer ON name_registry.changes (peer_namespace, peer_owner)
    WHERE peer_owner IS NOT NULL;

-- A request points at its result and keeps no name. Erasure blanks all but its key and its end.
CREATE TABLE name_registry.requests (
    ends_at     timestamptz NOT NULL,
    version     bigint,
    moment      timestamptz,
    -- Tells apart the claims of one request that share a namespace.
    part        integer NOT NULL,
    namespace   text COLLATE "C" NOT NULL,
    actor       text COLLATE "C" NOT NULL,
    request_id  text COLLATE "C" NOT NULL,
    fingerprint bytea,
    owner       text COLLATE "C",
    generation  uuid,
    PRIMARY KEY (actor, namespace, request_id, part)
);

CREATE INDEX requests_by_end ON name_registry.requests (namespace, ends_at)
    WHERE ends_at IS NOT NULL;

CREATE TABLE name_registry.consumers (
    namespace    text COLLATE "C" NOT NULL,
    consumer     text COLLATE "C" NOT NULL,
    position     bigint NOT NULL,
    lease        uuid,
    leased_until timestamptz,
    PRIMARY KEY (namespace, consumer)
);

-- Kept for as long as the change is, since until then it can be delivered again.
CREATE TABLE name_registry.effects (
    namespace text COLLATE "C" NOT NULL,
    position  bigint NOT NULL,
    effect    text COLLATE "C" NOT NULL,
    PRIMARY KEY (namespace, position, effect)
);

CREATE TABLE name_registry.rates (
    namespace text COLLATE "C" NOT NULL,
    actor     text COLLATE "C" NOT NULL,
    action    text COLLATE "C" NOT NULL,
    -- When the actor has its whole allowance back.
    rested_at timestamptz NOT NULL,
    PRIMARY KEY (namespace, actor, action)
);

CREATE INDEX rates_by_rest ON name_registry.rates (namespace, rested_at)
    WHERE rested_at IS NOT NULL;

-- In a world's database: admit and revoke compete for this row. Never swept, because a request
-- can stall for any length of time.
CREATE TABLE name_registry.admissions (
    namespace  text COLLATE "C" NOT NULL,
    generation uuid NOT NULL,
    admitted   boolean NOT NULL,
    PRIMARY KEY (namespace, generation)
);

-- Imports and merges ---------------------------------------------------------------------------

CREATE TYPE name_registry.import_stage AS ENUM ('staging', 'planned', 'applying', 'done', 'abandoning');

CREATE TABLE name_registry.imports (
    namespace       text COLLATE "C" NOT NULL,
    -- Random and new for each plan, so that the steps of an earlier one cannot touch it.
    job             text COLLATE "C" NOT NULL,
    -- The host's name for it.
    label           text COLLATE "C" NOT NULL,
    stage           name_registry.import_stage NOT NULL,
    sources         text[] NOT NULL,
    last_position   bigint NOT NULL DEFAULT 0,
    total           bigint NOT NULL DEFAULT 0,
    -- Rows that keep their names are applied first, through this position; then all the others.
    kept_through    bigint NOT NULL DEFAULT 0,
    settled_through bigint NOT NULL DEFAULT 0,
    done            bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (namespace, job),
    UNIQUE (namespace, label)
);

-- A row with nothing to report is deleted when it is applied. The others stay as the report.
CREATE TABLE name_registry.import_rows (
    position       bigint NOT NULL,
    rank           bigint NOT NULL,
    namespace      text COLLATE "C" NOT NULL,
    job            text COLLATE "C" NOT NULL,
    owner          text COLLATE "C",
    name           text,
    name_key       text COLLATE "C",
    look_key       text COLLATE "C",
    -- What the row is: 'row' from the host, 'current' or 'released' from a source, or 'incumbent',
    -- an owner of the target whose name another row wants.
    origin         text NOT NULL,
    peer_namespace text COLLATE "C",
    peer_owner     text COLLATE "C",
    version        bigint,
    renamed_at     timestamptz,
    needs_name     boolean NOT NULL DEFAULT false,
    -- Found in Rust: why the row or its name cannot be used, or how it breaks the policy.
    fault          text,
    fault_message  text,
    -- Found in SQL. Its id can be 'repeated', 'registered' or a 'clash'; its name can be in a
    -- 'collision' or 'held'.
    id_conflict    text,
    name_conflict  text,
    has_twin       boolean NOT NULL DEFAULT false,
    is_late        boolean NOT NULL DEFAULT false,
    -- The host's word: 'keep', 'placeholder' or 'rename', the last with the new name.
    decision       text,
    new_name       text,
    new_name_key   text COLLATE "C",
    new_look_key   text COLLATE "C",
    -- 'keep', 'replace' or 'skip'; and the name that the row got, once it is applied.
    fate           text NOT NULL,
    given_name     text,
    is_reported    boolean NOT NULL DEFAULT false,
    PRIMARY KEY (namespace, job, position)
);

CREATE INDEX import_rows_reported ON name_registry.import_rows (namespace, job, position)
    WHERE is_reported;
CREATE INDEX import_rows_rivals ON name_registry.import_rows (namespace, job, name_key)
    WHERE name_conflict = 'collision' AND name_key IS NOT NULL;
CREATE INDEX import_rows_by_owner ON name_registry.import_rows (owner, namespace)
    WHERE owner IS NOT NULL;
CREATE INDEX import_rows_by_peer ON name_registry.import_rows (namespace, job, peer_namespace, peer_owner)
    WHERE peer_owner IS NOT NULL;

-- With statistics, a namespace or job that is newer than the last ANALYZE looks empty, and reading
-- all of it looks as cheap as finding one row.
ALTER TABLE name_registry.owners ALTER namespace SET STATISTICS 0;
ALTER TABLE name_registry.claims ALTER namespace SET STATISTICS 0;
ALTER TABLE name_registry.changes ALTER namespace SET STATISTICS 0;
ALTER TABLE name_registry.requests ALTER namespace SET STATISTICS 0;
ALTER TABLE name_registry.rates ALTER namespace SET STATISTICS 0;
ALTER TABLE name_registry.import_rows ALTER namespace SET STATISTICS 0, ALTER job SET STATISTICS 0;

-- Arguments and results of the routines --------------------------------------------------------
-- Servers upgrade one at a time, so once released these never change.

CREATE TYPE name_registry.rules AS (
    key_scheme     text,
    cooldown       interval,
    hold           interval,
    hold_is_secret boolean
);

CREATE TYPE name_registry.subject AS (
    actor            text,
    owner            text,
    new_kind         text,
    expected_version bigint
);

CREATE TYPE name_registry.request AS (id text, part integer, fingerprint bytea, lifetime interval);

-- `form` is 'exact'; 'placeholder'; 'stem', for a placeholder still to be completed; or 'invalid',
-- for a name that the policy refuses, sent only to learn whether its request was answered before.
CREATE TYPE name_registry.wanted AS (name text, name_key text, look_key text, form text);

CREATE TYPE name_registry.bid AS (
    namespace text,
    rules     name_registry.rules,
    subject   name_registry.subject,
    request   name_registry.request,
    wanted    name_registry.wanted
);

CREATE TYPE name_registry.change AS (
    namespace      text,
    owner          text,
    version        bigint,
    kind           text,
    old_name       text,
    new_name       text,
    needs_name     boolean,
    actor          text,
    reason         text,
    peer_namespace text,
    peer_owner     text,
    changed_at     timestamptz,
    position       bigint
);

-- `outcome` says which of the other fields are set.
CREATE TYPE name_registry.reply AS (
    outcome text,
    texts   text[],
    numbers bigint[],
    moment  timestamptz,
    id      uuid,
    changes name_registry.change[]
);

CREATE TYPE name_registry.claim AS (
    namespace     text,
    kind          text,
    name          text,
    name_key      text,
    look_key      text,
    actor         text,
    owner         text,
    ends_at       timestamptz,
    end_is_secret boolean,
    placed_by     text,
    reason        text
);

CREATE TYPE name_registry.kept_request AS (namespace text, id text, is_rate boolean, ends_at timestamptz);

CREATE TYPE name_registry.current_name AS (owner text, name text, needs_name boolean, version bigint);
