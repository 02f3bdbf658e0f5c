"""Pieces of setup by which a writer commits under a transaction id that is not its statement's."""

LINK = """
CREATE EXTENSION dblink;
CREATE ROLE link SUPERUSER LOGIN PASSWORD 'link';
CREATE FUNCTION link() RETURNS text RETURN
    format('host=127.0.0.1 port=%s dbname=%s user=link password=link',
           current_setting('port'), current_database());
"""
LOGINS = """
CREATE TABLE logins (who text);
CREATE FUNCTION note_login() RETURNS event_trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO public.logins VALUES (session_user); END $$;
CREATE EVENT TRIGGER note_login ON login EXECUTE FUNCTION note_login();
"""


def linked(sql):
    return f"SELECT dblink_exec(link(), $link${sql}$link$)"
