"""The seen set and the frontier, both rows of `_url`. It knows needs and queues, and no policy.

Documents are read in rounds. A round holds what waits at the least depth, and the next opens when it has
ended, so that depths and caps do not depend on timing. Other checks are queued as soon as they are needed.
"""

from collections.abc import Callable
from typing import NamedTuple

from linkdb.store.codes import (
    AS_START,
    CHECKING,
    EVERYTHING,
    IDLE,
    IN_ROUND,
    LINKS,
    PAGE,
    PRIVATE_HOPS,
    STATUS,
    TARGET,
    WAITING,
)
from linkdb.store.records import Answer, Place
from linkdb.store.writer import Writer

Lane = tuple[str, int]
"""A site, and whether these URLs of it are internal. Each lane is drained on its own."""

ASKER = f"iif(a.id > 0, a.id, -a.id / {PRIVATE_HOPS})"
"""SQL for the URL whose turn led to the answer `a`."""

_QUEUED = f"queue > {WAITING}"
_STATE = "in_scope, start, hops, need, barred, have, depth, queue"
_FIND = f"select id, {_STATE} from _url where url = ?"
_LINKED = "select id, need from _url where url = ? and hops = 0"
_ADD = (
    f"insert into _url (url, site, internal, sign_in, {_STATE}) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
)
_RAISE = f"update _url set ({_STATE}) = (?, ?, ?, ?, ?, ?, ?, ?) where id = ?"
_HOLD = f"""
    insert into _candidate (url, need, depth, admitted) values (?1, ?2, ?3, ?4)
    on conflict do update set need = need | ?2, depth = iif(?2 & ~need & {LINKS}, ?3, depth)
"""
_NEXT_ROUND = f"""
    select id, site, internal from _url where queue = {WAITING} and depth = :depth order by url limit :most
"""
_LIST = f"""
    select id, queue, url from _url indexed by _url_queued
    where {_QUEUED} and site = ? and internal = ? and (queue, url) > (?, ?)
    order by queue, url limit ?
"""
_ENTRY = """
    select u.url, u.need, u.have, u.due, u.queue, u.cap, a.id, a.by_head,
        (select url || coalesce('#' || a.fragment, '') from _url where id = a.next)
    from _url u left join _answer a on a.id = u.id
    where u.id = ?
"""
_SAVE_ANSWER = f"""
    insert or replace into _answer (id, url, next, {", ".join(Answer._fields)})
    values (?, ?, ?{", ?" * len(Answer._fields)})
"""
_WANT_LANDINGS = f"""
    update _url set need = need | {PAGE | AS_START}, barred = barred & ~{PAGE}, have = have & ~{PAGE},
        queue = {WAITING}, depth = landing.depth
    from (
        select asker.id, min(u.depth) as depth
        from _chain c
        cross join _url u on u.id = c.url
        cross join _answer a on a.id = c.answer
        cross join _url f on f.id = a.url
        cross join _url asker on asker.id = {ASKER}
        where c.ending = 'arrived' and u.need & {PAGE} and a.is_html and a.status between 200 and 299
            and f.in_scope and f.cap is null and (asker.barred & {PAGE} or not asker.need & {PAGE})
            and not exists (select 1 from _document where url = f.id and kind = 'page')
            and not exists (select 1 from _candidate where url = f.id and refusal is not null)
        group by asker.id
    ) landing
    where _url.id = landing.id
"""


class Entry(NamedTuple):
    """A queued URL, as it stands when its turn comes."""

    id: int
    url: str
    need: int
    """What this turn is to meet."""
    in_round: bool
    cap: str | None
    answered: bool
    location: str | None = None
    """Where its own answer, if it has one already, redirects to for everyone."""
    by_head: bool = False


class _State(NamedTuple):
    in_scope: bool
    start: int
    hops: int | None
    need: int
    barred: int
    have: int
    depth: int | None
    queue: int


def _queue_for(owed: int) -> int:
    return WAITING if owed & LINKS else CHECKING if owed & EVERYTHING else IDLE


def _raised(old: _State, place: Place, need: int, depth: int, hops: int | None, start: int) -> _State:
    barred, have, level = old.barred, old.have, old.depth
    if place.refusal and need and not old.need:
        have = EVERYTHING
    elif place.in_scope and not old.in_scope and not place.refusal:  # it turns out to be a start page
        barred, have, level = barred & ~PAGE, have & ~PAGE, None
    if need & LINKS:
        if level is None or need & ~old.need & PAGE:
            level = depth
        elif old.queue == WAITING and (need & PAGE or not old.need & PAGE):
            level = min(level, depth)
    need |= old.need
    if hops is None or (old.hops is not None and old.hops < hops):
        hops = old.hops
    queue = IN_ROUND if old.queue == IN_ROUND else _queue_for(need & ~have)
    return _State(old.in_scope or place.in_scope, old.start | start, hops, need, barred, have, level, queue)


class Frontier:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self.woken: set[Lane] = set()
        """Lanes with new work. The caller empties it."""
        self.depth = self.in_round = self.queued = 0

    def load(self) -> None:
        """Take up whatever the file has queued."""
        db = self._writer.db
        (self.depth,) = db.execute("select depth from _crawl").fetchone()
        self.woken.update(db.execute(f"select distinct site, internal from _url where {_QUEUED}"))
        sizes = dict(db.execute(f"select queue, count(*) from _url where {_QUEUED} group by queue"))
        (waiting,) = db.execute(f"select count(*) from _url where queue = {WAITING}").fetchone()
        self.in_round, self.queued = sizes.get(IN_ROUND, 0), waiting + sum(sizes.values())

    def want(self, place: Place, need: int, depth: int, hops: int | None = 0, start: int = 0) -> int:
        """Raise what is needed of a URL, and give its id. `hops` is 0 for a link or a start page."""
        db = self._writer.db
        row = db.execute(_FIND, (place.url,)).fetchone()
        old = _State._make(
            row[1:] if row else (place.in_scope, 0, None, 0, place.barred, place.barred, None, IDLE)
        )
        if old.start and place.refusal == "trap":
            place = place._replace(refusal=None, counted=True)
        held = need if place.counted and hops == 0 else 0
        new = _raised(old, place, need if start & TARGET else need & ~held, depth, hops, start)
        number = int(row[0] if row else db.execute(_ADD, place[:4] + new).lastrowid or 0)
        if old.hops and new.hops != old.hops and self._redirects(number):
            # Its chain may have been cut for length, so the need is passed on again.
            new = new._replace(have=new.barred, queue=new.queue or _queue_for(new.need & ~new.barred))
        if row and new != old:
            db.execute(_RAISE, (*new, number))
        if held:
            db.execute(_HOLD, (number, held, depth, start & TARGET))
        if place.refusal and need and not old.need:
            self.save_answer(number, number, None, Answer(fault=place.refusal))
        self._requeued((place.site, place.internal), old.queue, new.queue)
        return number

    def linked(self, url: str) -> tuple[int, int] | None:
        """The id of a URL that has been linked before, and what is needed of it."""
        found: tuple[int, int] | None = self._writer.db.execute(_LINKED, (url,)).fetchone()
        return found

    def _redirects(self, number: int) -> bool:
        query = "select 1 from _answer where id = ? and next > 0"
        return self._writer.db.execute(query, (number,)).fetchone() is not None

    def _requeued(self, lane: Lane, old: int, new: int) -> None:
        self.queued += bool(new) - bool(old)
        if new == CHECKING != old:
            self.woken.add(lane)

    def want_landings(self) -> bool:
        """Queue the pages that only a redirect through another site leads to. Whether there were any.

        Such a redirect is met at no fixed time, so this is for when all else is done.
        """
        added = self._writer.db.execute(_WANT_LANDINGS).rowcount
        self.queued += added
        return added > 0

    def open_round(self, cap_at: Callable[[int], str | None], most: int | None) -> bool:
        """Queue the first `most` URLs that wait at the least depth, or all if that depth is capped."""
        db = self._writer.db
        (depth,) = db.execute(f"select min(depth) from _url where queue = {WAITING}").fetchone()
        if depth is None:
            return False
        cap = cap_at(depth)
        values = {"depth": depth, "most": -1 if cap or most is None else most, "cap": cap}
        self.woken.update(db.execute(f"select distinct site, internal from ({_NEXT_ROUND})", values))
        self.in_round += db.execute(
            f"update _url set queue = {IN_ROUND}, due = need, cap = iif(need & ~have & {PAGE}, :cap, cap)"
            f" where id in (select id from ({_NEXT_ROUND}))",
            values,
        ).rowcount
        db.execute("update _crawl set depth = ?", (depth,))
        self.depth = depth
        return True

    def queued_after(self, lane: Lane, after: tuple[int, str], most: int) -> list[tuple[int, int, str]]:
        """The id, queue and URL of a lane's next entries: its round in URL order, then its checks."""
        return self._writer.db.execute(_LIST, (*lane, *after, most)).fetchall()

    def entry(self, number: int) -> Entry | None:
        """None if it has left the queue since it was listed."""
        row = self._writer.db.execute(_ENTRY, (number,)).fetchone()
        url, need, have, due, queue, cap, answered, by_head, location = row
        if queue < IN_ROUND:
            return None
        need = (need & ~(LINKS | AS_START) | due & (LINKS | AS_START)) & ~have | STATUS
        return Entry(number, url, need, queue == IN_ROUND, cap, answered is not None, location, by_head)

    def settle(self, entry: Entry, met: int, *, capped: bool) -> int:
        """Take an entry off its queue, unless more is needed by now. Gives its `hops`."""
        db = self._writer.db
        site, internal, hops, need, have, old, cap = db.execute(
            "select site, internal, hops, need, have, queue, cap from _url where id = ?", (entry.id,)
        ).fetchone()
        have |= met & EVERYTHING
        if old == IN_ROUND and not entry.in_round:  # a round took it in while it was being checked
            db.execute("update _url set have = ? where id = ?", (have, entry.id))
            self.woken.add((site, internal))
            return int(hops)
        new = _queue_for(need & ~have)
        db.execute(
            "update _url set have = ?, queue = ?, due = 0, cap = ? where id = ?",
            (have, new, cap if capped or not entry.need & PAGE else None, entry.id),
        )
        self.in_round -= entry.in_round
        self._requeued((site, internal), old and WAITING, new)
        return int(hops)

    def save_answer(self, number: int, url: int, following: int | None, answer: Answer) -> None:
        self._writer.db.execute(_SAVE_ANSWER, (number, url, following, *answer))

    def forget_private_hops(self, number: int) -> None:
        last = -number * PRIVATE_HOPS
        self._writer.db.execute("delete from _answer where id > ? and id < ?", (last - PRIVATE_HOPS, last))

    def set_cap(self, number: int, cap: str) -> None:
        self._writer.db.execute("update _url set cap = ? where id = ?", (cap, number))
