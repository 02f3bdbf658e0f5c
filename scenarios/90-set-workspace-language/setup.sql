CREATE TABLE users (
    id integer PRIMARY KEY,
    language text
);

CREATE TABLE workspaces (
    id integer PRIMARY KEY,
    owner_id integer NOT NULL REFERENCES users,
    settings jsonb
);

INSERT INTO users VALUES (1, 'en'), (2, NULL), (3, 'pt');
INSERT INTO workspaces
SELECT 70 + id, id, '{"language": "en", "sso": true, "retention_days": 90}' FROM users;
