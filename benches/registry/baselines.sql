CREATE TABLE claims (
    namespace  text COLLATE "C" NOT NULL,
    name_key   text COLLATE "C" NOT NULL,
    look_key   text COLLATE "C" NOT NULL,
    name       text NOT NULL,
    owner      text COLLATE "C" NOT NULL,
    actor      text COLLATE "C",
    token_hash bytea,
    expires_at timestamptz,
    PRIMARY KEY (namespace, name_key),
    UNIQUE (namespace, look_key)
);
CREATE INDEX ON claims (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE owners (
    namespace text COLLATE "C" NOT NULL,
    owner     text COLLATE "C" NOT NULL,
    name_key  text COLLATE "C" NOT NULL,
    name      text NOT NULL,
    version   bigint NOT NULL,
    PRIMARY KEY (namespace, owner)
);

CREATE TABLE requests (
    namespace   text COLLATE "C" NOT NULL,
    actor       text COLLATE "C" NOT NULL,
    request_id  text COLLATE "C" NOT NULL,
    fingerprint bytea NOT NULL,
    result      text NOT NULL,
    made_at     timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (namespace, actor, request_id)
);
CREATE INDEX ON requests (made_at);

CREATE TABLE events (
    id         bigserial PRIMARY KEY,
    namespace  text COLLATE "C" NOT NULL,
    owner      text COLLATE "C" NOT NULL,
    version    bigint NOT NULL,
    old_name   text,
    new_name   text NOT NULL,
    actor      text COLLATE "C",
    changed_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (namespace, owner, version)
);

CREATE TABLE bare (name_key text COLLATE "C" PRIMARY KEY, is_committed boolean NOT NULL DEFAULT false);

-- Each baseline starts with the same names as the registry.
INSERT INTO claims SELECT namespace, name_key, look_key, name, owner FROM name_registry.owners;
INSERT INTO owners SELECT namespace, owner, name_key, name, version FROM name_registry.owners;
INSERT INTO events (namespace, owner, version, new_name) SELECT namespace, owner, version, name FROM name_registry.owners;
INSERT INTO bare SELECT name_key, true FROM name_registry.owners;
