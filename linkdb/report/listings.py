"""What `query` lists: the rows of a canned query or of any SQL, with their parameters checked."""

import re
import sqlite3
from collections.abc import Collection, Mapping

from linkdb.errors import LinkdbError
from linkdb.report.canned import Query, canned
from linkdb.report.lookup import look_up
from linkdb.report.running import Parameters, run, run_read_only
from linkdb.report.table import Table
from linkdb.settings.values import suggest
from linkdb.store import reader


def query(db: sqlite3.Connection, name_or_sql: str, parameters: Parameters | None = None) -> Table:
    """The rows are streamed, so taking one may raise LinkdbError too."""
    parameters = parameters or {}
    if re.fullmatch(r"[\w./-]*", name := name_or_sql.strip()):
        known = _named(db, name)
        return run(db, known.sql, bind(db, known, parameters))
    if not isinstance(parameters, Mapping):
        return run_read_only(db, name_or_sql, parameters)
    asked = _Asked(parameters)
    table = run_read_only(db, name_or_sql, asked)
    _refuse_unknown(parameters, asked.names)
    _refuse_missing([name for name in asked.names if name not in parameters])
    return table


def catalogue() -> Table:
    """The canned queries, a row for each."""
    rows = [
        (name, known.description, "\n".join(f"{key} ({one.need})" for key, one in known.parameters.items()))
        for name, known in canned().items()
    ]
    return Table(["name", "description", "parameters"], rows)


class _Asked(dict[str, object]):
    """Learns a statement's parameters from SQLite, which alone can tell them from text and comments."""

    def __init__(self, given: Mapping[str, object]) -> None:
        super().__init__(given)
        self.names: list[str] = []

    def __getitem__(self, name: str) -> object:
        self.names.append(name)
        return self.get(name)


def _named(db: sqlite3.Connection, name: str) -> Query:
    if known := canned().get(name.lower().replace("_", "-")):
        return known
    if db.execute("select 1 from sqlite_master where name = ?", [name]).fetchone():
        raise LinkdbError(f"{name} is a table, not a canned query: try 'select * from {name}'")
    hint = suggest(name, canned()) or ": `linkdb query` lists them"
    raise LinkdbError(f"there is no canned query {name!r}{hint}")


def bind(db: sqlite3.Connection, known: Query, given: Parameters) -> dict[str, str]:
    """A canned query's parameters, checked. One that is named `url` takes whatever `why` takes."""
    if not isinstance(given, Mapping):
        raise LinkdbError("a canned query takes its parameters by name")
    _refuse_unknown(given, known.parameters)
    values = {name: "" if given.get(name) is None else str(given[name]) for name in known.parameters}
    _refuse_missing(
        [name for name, one in known.parameters.items() if one.default is None and not values[name]]
    )
    for name, parameter in known.parameters.items():
        if (parameter.default or "").isdigit() and not re.fullmatch(r"[0-9]{0,18}", values[name]):
            raise LinkdbError(f"the parameter {name} takes a whole number, not {values[name]!r}")
    if values.get("url"):
        values["url"] = look_up(db, reader.facts(db), values["url"]).address
    return values


def _refuse_unknown(given: Mapping[str, object], names: Collection[str]) -> None:
    for name in given:
        if name not in names:
            raise LinkdbError(f"the query has no parameter {name!r}: it takes {', '.join(names) or 'none'}")


def _refuse_missing(names: list[str]) -> None:
    if names:
        raise LinkdbError(f"the query needs a value for :{names[0]}: add --param {names[0]}=VALUE")
