CREATE TABLE bookings (
    id integer PRIMARY KEY,
    room_type text NOT NULL,
    nights integer NOT NULL
);

CREATE TABLE booking_tags (
    booking_id integer REFERENCES bookings,
    tag text,
    PRIMARY KEY (booking_id, tag)
);

INSERT INTO bookings SELECT n, 'double', n % 4 + 1 FROM generate_series(1, 40) AS n;
INSERT INTO booking_tags VALUES (8, 'late-arrival'), (21, 'returning-guest');
