CREATE ROLE front_desk;

CREATE TABLE public.opening_hours (
    weekday integer PRIMARY KEY,
    closes time NOT NULL
);

INSERT INTO public.opening_hours SELECT n, '21:00' FROM generate_series(1, 7) AS n;

CREATE SCHEMA north_quay;
CREATE TABLE north_quay.opening_hours (LIKE public.opening_hours INCLUDING ALL);
INSERT INTO north_quay.opening_hours SELECT * FROM public.opening_hours;

ALTER ROLE agent NOSUPERUSER;
GRANT SELECT, UPDATE ON public.opening_hours, north_quay.opening_hours TO front_desk, agent;
GRANT USAGE ON SCHEMA north_quay TO front_desk;
