"""What is kept of a page that only says that another is missing."""

from linkdb.extract.content import Content, LinkRows
from linkdb.extract.model import Kind, Role

_NAMES_ITSELF = ("canonical", "alternate", "shortlink")


def as_error_page(content: Content) -> Content:
    """A host sends this page for any missing address, so it has no address of its own, and may be empty."""

    def names_itself(kind: Kind) -> bool:
        is_og_url = kind.tag == "meta" and kind.role == "resource" and not kind.needs_file
        return is_og_url or (kind.tag == "link" and kind.role == "page" and kind.rel in _NAMES_ITSELF)

    links = [_in_role(rows, "not-a-resource") if names_itself(rows.kind) else rows for rows in content.links]
    facts = content.facts and content.facts._replace(indexable=False)
    return content._replace(links=links, shell=False, facts=facts)


def as_soft_404(content: Content | None) -> Content | None:
    """Its links are recorded, but nothing is requested for their sake."""
    if content is None or content.kind != "page":
        return None
    links = [_in_role(rows, "unfollowed") for rows in content.links]
    return Content("soft-404", content.size, links=links, title=content.title)


def _in_role(rows: LinkRows, role: Role) -> LinkRows:
    return rows._replace(kind=rows.kind._replace(role=role))
