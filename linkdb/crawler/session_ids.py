"""Drops the session ids that make one page look like many. No I/O."""

from collections.abc import Collection

from linkdb import tokens


def without_session_ids(url: str, extra_names: Collection[str] = ()) -> str:
    """The URL less its well-known session ids and the parameters named, in the query or after a `;`."""
    if "?" not in url and ";" not in url:
        return url
    names = {name.lower() for name in extra_names}
    if "cftoken=" in url.lower():  # ColdFusion's id has two parts
        names.add("cfid")
    if not names and all(token.purpose != "session" for token in tokens.find(url)):
        return url

    def is_kept(parameter: str) -> bool:
        name = parameter.partition("=")[0]
        first = next(tokens.find("?" + parameter), None)
        # A later token belongs to a URL in this parameter's value.
        is_session_id = first is not None and first.purpose == "session" and first.start == len(name) + 2
        return not is_session_id and name.lower() not in names

    def filter_segment(segment: str) -> str:
        name, *parameters = segment.split(";")
        return ";".join([name, *filter(is_kept, parameters)])

    address, mark, query = url.partition("?")
    groups = [list(filter(is_kept, group.split(";"))) for group in query.split("&")]
    kept = "&".join(";".join(group) for group in groups if group)
    return "/".join(map(filter_segment, address.split("/"))) + (mark + kept if kept or not query else "")
