"""The start of a self-contained web page: its style sheet, and a policy that lets it load nothing."""

import base64
import hashlib
from pathlib import Path


def head(title_html: str, *, more_style: str = "", script: str = "") -> str:
    """`script` is the one script that the page may run. The caller puts it at the end of the page."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; script-src 'sha256-{digest}'"
    style = Path(__file__).with_name("html.css").read_text("utf-8")
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>{title_html}</title>
<style>{style}{more_style}</style>"""
