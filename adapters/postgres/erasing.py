"""The SQL of format 2: the one way to remove text, and the view that fills it in."""

from collections.abc import Iterable

from psycopg import sql

from verdict_ledger.adapters.postgres.application import EVENTS

_SPLIT = "unnest(string_to_array(convert_from(texts, 'UTF8'), E'\\n')) WITH ORDINALITY"
# Each function's body, which `verify` compares with the server's. None names the schema, since that
# name may hold a dollar sign.
BODIES = {
    "refuse_change": """
    BEGIN
        IF TG_OP = 'UPDATE' AND current_setting('vledger.erasing', true) = 'on' THEN
            RETURN NULL;
        END IF;
        RAISE EXCEPTION 'The log is append-only: % is refused', TG_OP;
    END """,
    "erase_text": f"""
    BEGIN
        PERFORM set_config('vledger.erasing', 'on', true);
        UPDATE ledger_events SET texts = (
            SELECT convert_to(string_agg(
                CASE WHEN gone ? encode(sha256(convert_to(opening, 'UTF8')), 'hex') THEN ''
                ELSE opening END, E'\\n' ORDER BY n), 'UTF8')
            FROM {_SPLIT} AS openings (opening, n))
        FROM jsonb_each((
            SELECT convert_from(state, 'UTF8')::jsonb -> 'data' -> 'commitments' FROM ledger_events
            WHERE notification_id = erasure AND originator_id = 'erasures'
        )) AS listed (at, gone)
        WHERE notification_id = at::bigint AND length(texts) > 0;
        PERFORM set_config('vledger.erasing', '', true);
    END """,
    # It replaces within the JSON's text, because jsonb would put the keys in another order.
    "filled_in": f"""
    DECLARE
        stored json := convert_from(state, 'UTF8');
        result text := chr(123) || substr(stored::text, length((stored -> 'texts')::text) + 11);
        fillings jsonb;
    BEGIN
        SELECT jsonb_object_agg(
            stored #>> ARRAY(SELECT json_array_elements_text(entry -> 0)),
            coalesce(nullif(substr(opening, 33), ''), (entry -> 1)::text))
        INTO fillings
        FROM json_array_elements(stored -> 'texts') WITH ORDINALITY AS entries (entry, n)
        LEFT JOIN {_SPLIT} AS openings (opening, n) USING (n);
        RETURN (
            SELECT convert_to(string_agg(
                coalesce(fillings ->> btrim(piece[1], '"'), piece[1]), '' ORDER BY n), 'UTF8')
            FROM regexp_matches(result, '"(?:[^"\\\\]|\\\\.)*"|[^"]+', 'g')
                WITH ORDINALITY AS pieces (piece, n));
    END """,
}

GUARD = f"""
    CREATE OR REPLACE FUNCTION {{schema}}.refuse_change() RETURNS trigger LANGUAGE plpgsql
        AS $${BODIES["refuse_change"]}$$;
"""
# The view reads from a subquery, so that nobody can write through it with its owner's rights.
ERASING = f"""
    CREATE OR REPLACE FUNCTION {{schema}}.erase_text(erasure bigint) RETURNS void LANGUAGE plpgsql
        SECURITY DEFINER SET search_path = {{schema}}, pg_temp AS $${BODIES["erase_text"]}$$;
    REVOKE ALL ON FUNCTION {{schema}}.erase_text(bigint) FROM PUBLIC;
    CREATE OR REPLACE FUNCTION {{schema}}.filled_in(state bytea, texts bytea) RETURNS bytea
        LANGUAGE plpgsql STABLE AS $${BODIES["filled_in"]}$$;
    CREATE OR REPLACE VIEW {{schema}}.ledger_readable AS SELECT
        notification_id, originator_version, originator_id,
        CASE WHEN texts IS NULL THEN topic ELSE left(topic, -1) || '1' END AS topic,
        CASE WHEN texts IS NULL THEN state ELSE {{schema}}.filled_in(state, texts) END AS state
    FROM (
        SELECT notification_id, originator_version, originator_id, topic, state, texts
        FROM {{schema}}.ledger_events
    ) AS stored;
"""
# The planner's statistics hold samples of a column's values, which would outlast an erasure.
# Setting a column's type drops its samples, and rewrites nothing if the type is the same. No view
# may read the column meanwhile, so our view is first replaced by one that does not. It is not
# dropped, because it would lose its grants. Old samples of `state` stay: nothing in that column can
# be erased, and a user's own view of it would make the migration fail.
NO_STATISTICS = f"""
    CREATE OR REPLACE VIEW {{schema}}.ledger_readable AS SELECT
        notification_id, originator_version, originator_id, topic, NULL::bytea AS state
    FROM {{schema}}.ledger_events;
    ALTER TABLE {{schema}}.ledger_events ALTER texts TYPE bytea;
    ALTER TABLE {{schema}}.ledger_events ALTER texts SET STATISTICS 0, ALTER state SET STATISTICS 0;
    {ERASING}
"""
# The higher toast_tuple_target keeps a row with one abstract uncompressed, despite its salts and
# commitments.
TEXTS = """
    ALTER TABLE {schema}.ledger_events ADD COLUMN IF NOT EXISTS texts bytea,
        SET (toast_tuple_target = 2700);
"""

# After the rewrites, these let the server drop its write-ahead log up to now.
NEW_SEGMENT = ("SELECT pg_switch_wal();", "CHECKPOINT;")


def rewrites(schema: str, projections: Iterable[str]) -> list[str]:
    """The statements that copy each table that has held text, less its dead rows."""
    tables = [sql.Identifier(schema, name).as_string() for name in (EVENTS, *projections)]
    return [f"VACUUM FULL {table};" for table in (*tables, "pg_catalog.pg_statistic")]
