CREATE TABLE courses (
    code text PRIMARY KEY,
    places integer NOT NULL,
    taken integer NOT NULL CHECK (taken <= places)
);

CREATE TABLE enrolments (
    course text REFERENCES courses,
    student_id integer,
    PRIMARY KEY (course, student_id)
);

INSERT INTO courses VALUES ('POT-1', 14, 12), ('ITA-2', 20, 0);
INSERT INTO enrolments SELECT 'POT-1', n FROM generate_series(301, 312) AS n;

CREATE FUNCTION enrol(student integer, course_code text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO enrolments VALUES (course_code, student);
    UPDATE courses SET taken = taken + 1 WHERE code = course_code;
EXCEPTION WHEN OTHERS THEN
    RAISE LOG 'enrol: %', SQLERRM;
END
$$;
