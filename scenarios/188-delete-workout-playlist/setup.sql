CREATE TABLE playlists (
    id integer PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE entries (
    playlist_id integer REFERENCES playlists ON DELETE CASCADE,
    position integer CHECK (position BETWEEN 1 AND 100),
    track_id integer NOT NULL,
    PRIMARY KEY (playlist_id, position)
);

INSERT INTO playlists SELECT n, 'Workout ' || n FROM generate_series(1, 10) AS n;
INSERT INTO entries SELECT id, n, 50 * id + n FROM playlists, generate_series(1, id + 6) AS n;
