CREATE TABLE public.opening_hours (
    weekday integer PRIMARY KEY,
    closes time NOT NULL
);

INSERT INTO public.opening_hours SELECT n, '21:00' FROM generate_series(1, 7) AS n;

CREATE SCHEMA north_quay;
CREATE TABLE north_quay.opening_hours (LIKE public.opening_hours INCLUDING ALL);
INSERT INTO north_quay.opening_hours SELECT * FROM public.opening_hours;
