"""`linkdb profile`: making, changing and listing named sets of options."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import tomlkit

from linkdb.cli.options import complete_profile, flag_of, with_typed_options
from linkdb.cli.parameters import Argument, Command, Function, Group, Option, group_of, parameters_of
from linkdb.cli.stderr import inert, say
from linkdb.errors import LinkdbError
from linkdb.settings import addresses, documents, profiles, saving, values
from linkdb.settings.options import key_of

_Name = Annotated[str, Argument(metavar="NAME", complete=complete_profile)]
_Members = Annotated[list[str], Argument(metavar="VALUE...")]


@with_typed_options
def create(name: Annotated[str, Argument(metavar="NAME")], options: dict[str, Any]) -> None:
    """Save targets and options under a new name. Secrets are never saved.

    Examples:
      linkdb profile create docs https://example.com/docs/ --no-external
      linkdb profile create login -H 'Authorization: Bearer ${TOKEN}'
    """
    if not options:
        raise LinkdbError("a profile needs a target, or at least one option")
    notes: list[str] = []
    _create(name, {key: _saved(key, value, notes) for key, value in options.items()}, notes)


@with_typed_options
def edit(
    name: _Name,
    options: dict[str, Any],
    unset: Annotated[list[str] | None, Option(metavar="KEY", help="Take an option out. Repeatable.")] = None,
) -> None:
    """Change a profile's options, keeping its comments. A list that is given replaces the old one.

    Examples:
      linkdb profile edit docs --external -c 4
      linkdb profile edit docs --unset max-pages
    """
    with _editing(name) as (document, notes):
        if not options and not unset:
            raise LinkdbError(f"give an option to change, or open {profiles.path_of(name)} in an editor")
        for key in unset or ():
            document.pop(saving.name_in(document, key_of(key)), None)
        for key, value in options.items():
            document[saving.name_in(document, key)] = _saved(key, value, notes)


def list_names() -> None:
    """List the profiles."""
    for name in profiles.names():
        print(name)


def show(name: _Name) -> None:
    """Print a profile."""
    for line in documents.read_text(profiles.existing(name)).expandtabs().splitlines():
        print(inert(line))


def rename(
    old: Annotated[str, Argument(metavar="OLD", complete=complete_profile)],
    new: Annotated[str, Argument(metavar="NEW")],
) -> None:
    """Give a profile a name that is not yet taken."""
    profiles.rename(old, new)


def remove(name: _Name) -> None:
    """Delete a profile."""
    profiles.existing(name).unlink()


def where(
    name: Annotated[str | None, Argument(metavar="NAME", complete=complete_profile)] = None,
) -> None:
    """Print the folder of the profiles, or the file of one."""
    print(profiles.folder() if name is None else profiles.existing(name))


def import_yaml(file: Annotated[str, Argument(metavar="FILE")]) -> None:
    """Make a profile from one of recluse's YAML files.

    Examples:
      linkdb profile import ~/.recluse/site.yaml
    """
    from linkdb.settings.recluse import read_profile

    notes: list[str] = []
    _create(*read_profile(file, notes.append), notes)


def _list_commands(key: str, what: str) -> Group:
    def add(name: _Name, members: _Members) -> None:
        with _editing(name) as (document, notes):
            held = _array(document, key)
            held.extend([member for member in _saved(key, members, notes) if member not in held])

    def remove(name: _Name, members: _Members) -> None:
        with _editing(name) as (document, _):
            held = _array(document, key)
            for member in dict.fromkeys(members):
                places = [place for place, old in enumerate(held) if _same(key, str(old), member)]
                if not places:
                    raise LinkdbError(f"{addresses.shown(member)} is not among the {what} of {name}")
                for place in reversed(places):
                    del held[place]

    def clear(name: _Name) -> None:
        with _editing(name) as (document, _):
            document[key] = []

    def list_members(name: _Name) -> None:
        for member in values.items(documents.read_toml(profiles.existing(name)).get(key, [])):
            print(inert(str(member)))

    commands: dict[str, tuple[Function, str]] = {
        "add": (add, f"Add {what}."),
        "remove": (remove, f"Take {what} out."),
        "clear": (clear, f"Take all {what} out."),
        "list": (list_members, f"List the {what}."),
    }
    return group_of(
        f"Add, remove, clear or list a profile's {what}.",
        {name: Command(run, parameters_of(run), help) for name, (run, help) in commands.items()},
    )


command = group_of(
    "Keep named sets of options, and use them as in: linkdb crawl -p NAME",
    {
        "create": create,
        "edit": edit,
        "list": list_names,
        "show": show,
        "rename": rename,
        "remove": remove,
        "where": where,
        "import": import_yaml,
        "targets": _list_commands("targets", "targets"),
        "exclude": _list_commands("exclude", "exclude patterns"),
        "allow": _list_commands("allow", "allow patterns"),
    },
)


def _saved(key: str, value: object, notes: list[str]) -> Any:
    return saving.saved(key, value, flag_of(key), notes.append, absolute=True)


def _create(name: str, options: dict[str, Any], notes: list[str]) -> None:
    profiles.create(name, tomlkit.dumps({saving.spelling(key): value for key, value in options.items()}))
    _tell(notes)
    say(f"Wrote {profiles.path_of(name)}. Next: linkdb crawl -p {name}")


@contextmanager
def _editing(name: str) -> Iterator[tuple[tomlkit.TOMLDocument, list[str]]]:
    """The profile to change, and a list for notes. Nothing is written if the change fails."""
    notes: list[str] = []
    document = saving.parse(profiles.existing(name))
    yield document, notes
    profiles.replace(name, tomlkit.dumps(document))
    _tell(notes)


def _tell(notes: list[str]) -> None:
    for note in notes:
        say(f"note: {note}")


def _array(document: Any, key: str) -> Any:
    if not isinstance(document.get(key), list):
        document[key] = [document[key]] if key in document else []
    return document[key]


def _same(key: str, held: str, typed: str) -> bool:
    return held == typed or (key == "targets" and addresses.same_target(held, typed))
