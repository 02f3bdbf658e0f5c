-- Each group of tables stands for one thing that makes rows hard to make up.

-- Domains, enums, checks over several columns, identities and computed columns.
CREATE DOMAIN sku AS varchar(8) NOT NULL CHECK (VALUE ~ '^[A-Z]{3}-[[:digit:]]{4}$');
CREATE DOMAIN vintage AS integer CHECK (VALUE BETWEEN 1901 AND 1950);
CREATE TYPE grade AS ENUM ('plain', 'fine');
CREATE TYPE size AS (width integer, height integer);
CREATE TABLE crates (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sku     sku UNIQUE,
    year    vintage NOT NULL,
    grades  grade[] NOT NULL,
    size    size NOT NULL,
    stored  daterange NOT NULL,
    country char(2) NOT NULL CHECK (country IN ('NZ', 'PT')),
    contact text NOT NULL CHECK (contact LIKE '%@%'),
    digest  text NOT NULL CHECK (length(digest) = 40),
    opens   date NOT NULL,
    closes  date NOT NULL CHECK (closes > opens),
    span    integer GENERATED ALWAYS AS (closes - opens) STORED,
    token   uuid NOT NULL DEFAULT gen_random_uuid(),
    EXCLUDE USING gist (stored WITH &&)
);
CREATE TABLE shelves (id serial PRIMARY KEY);
CREATE TABLE labels (
    crate_id bigint REFERENCES crates ON UPDATE CASCADE,
    shelf_id integer REFERENCES shelves,
    CHECK (num_nonnulls(crate_id, shelf_id) = 1)
);

-- A cycle of keys that can be neither NULL nor put off, and a row that must refer to its own table.
CREATE TABLE teams (id integer PRIMARY KEY, captain_id integer NOT NULL UNIQUE);
CREATE TABLE players (
    id        integer PRIMARY KEY,
    team_id   integer NOT NULL REFERENCES teams ON DELETE CASCADE,
    mentor_id integer NOT NULL REFERENCES players
);
ALTER TABLE teams ADD FOREIGN KEY (captain_id) REFERENCES players;

-- Composite keys that share a column, partitions, and a full table that came with its rows.
CREATE TABLE tiers (grade grade PRIMARY KEY);
INSERT INTO tiers VALUES ('plain'), ('fine');
CREATE TABLE tenants (id uuid PRIMARY KEY, tier grade NOT NULL REFERENCES tiers);
CREATE TABLE boards (tenant uuid REFERENCES tenants, id integer, PRIMARY KEY (tenant, id));
CREATE TABLE people (tenant uuid REFERENCES tenants, id integer, PRIMARY KEY (tenant, id));
CREATE TABLE cards (
    tenant uuid NOT NULL,
    board  integer NOT NULL,
    author integer NOT NULL,
    made   date NOT NULL,
    FOREIGN KEY (tenant, board) REFERENCES boards ON DELETE CASCADE,
    FOREIGN KEY (tenant, author) REFERENCES people
) PARTITION BY RANGE (made);
CREATE TABLE cards_2011 PARTITION OF cards FOR VALUES FROM ('2011-01-01') TO ('2012-01-01');

-- A trigger makes each user's profile, and another refuses every post that it is shown.
CREATE TABLE users (id uuid PRIMARY KEY);
CREATE TABLE profiles (id uuid PRIMARY KEY REFERENCES users ON DELETE CASCADE);
CREATE TABLE posts (id serial PRIMARY KEY, author uuid REFERENCES profiles ON DELETE SET NULL);
CREATE FUNCTION make_profile() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN INSERT INTO profiles VALUES (NEW.id); RETURN NULL; END $$;
CREATE TRIGGER make_profile AFTER INSERT ON users FOR EACH ROW EXECUTE FUNCTION make_profile();
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE 'closed: notify the editor'; END $$;
CREATE TRIGGER refuse BEFORE INSERT ON posts FOR EACH ROW EXECUTE FUNCTION refuse();

-- A rule, a notification behind a condition and a second function, and a trigger that tosses a coin.
CREATE TABLE invoices (
    id    integer PRIMARY KEY,
    state text NOT NULL CHECK (state IN ('draft', 'sent', 'void')),
    total numeric(7, 2) NOT NULL CHECK (total >= 100)
);
CREATE RULE keep_sent AS ON DELETE TO invoices WHERE OLD.state = 'sent'
    DO INSTEAD UPDATE invoices SET state = 'void' WHERE id = OLD.id;
CREATE FUNCTION mail(id integer) RETURNS void LANGUAGE sql AS $$ SELECT pg_notify('mail', id::text) $$;
CREATE FUNCTION on_sent() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN IF NEW.state = 'sent' THEN PERFORM mail(NEW.id); END IF; RETURN NULL; END $$;
CREATE TRIGGER on_sent AFTER UPDATE ON invoices FOR EACH ROW EXECUTE FUNCTION on_sent();
CREATE TABLE samples (id integer PRIMARY KEY);
CREATE FUNCTION sample() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN IF random() < 0.5 THEN RETURN NULL; END IF; RETURN NEW; END $$;
CREATE TRIGGER sample BEFORE INSERT ON samples FOR EACH ROW EXECUTE FUNCTION sample();

-- Row security by a setting, with no grants; and names that must stay text.
CREATE TABLE notes (id integer PRIMARY KEY, owner integer NOT NULL, body text);
ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON notes USING (owner = current_setting('app.user')::integer);
CREATE SCHEMA "Odd: #1";
CREATE UNLOGGED TABLE "Odd: #1"."a""b'; -- <i>|{x} %s
é" ("select" text PRIMARY KEY, "{at} $1" timestamp(0) NOT NULL);
