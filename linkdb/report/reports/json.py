"""The report as one JSON object, with a finding to a line."""

from collections.abc import Iterator
from typing import TextIO

from linkdb.report.display import Display
from linkdb.report.finding import Finding
from linkdb.report.judged import JudgedCrawl
from linkdb.report.table import Table
from linkdb.report.tables.json import encode, objects, write_array

_OPTIONAL = ("file", "source_file", "source_line")
"""A place has these keys only where they have a value."""


def write(crawl: JudgedCrawl, out: TextIO) -> None:
    out.write(f'{{\n  "totals": {encode(dict(crawl.totals))},\n  "run": {encode(crawl.run)}')
    hosts = crawl.db.execute("select * from hosts order by is_internal desc, origin")
    for key, items in (
        ("hosts", objects(Table([column[0] for column in hosts.description], hosts))),
        ("notes", map(encode, crawl.notes)),
        ("findings", encode_findings(crawl)),
    ):
        out.write(f',\n  "{key}": ')
        write_array(items, out, indent="  ")
    out.write("\n}\n")


def encode_findings(crawl: JudgedCrawl) -> Iterator[str]:
    display = Display(crawl.facts, for_programs=True)
    return (_encode_finding(display.finding(finding)) for finding in crawl.findings())


def _encode_finding(finding: Finding) -> str:
    hops = [
        {"step": step, "hop_url": hop.url, "status": hop.status, "location": hop.location}
        for step, hop in enumerate(finding.hops)
    ]
    found_on = [
        {key: value for key, value in place._asdict().items() if value or key not in _OPTIONAL}
        for place in finding.found_on
    ]
    return encode(vars(finding) | {"hops": hops, "found_on": found_on})
