"""The addresses that site generators find in their sources."""

import pytest

from linkdb.fix.generated import as_generated

MARKDOWN = """\
---
hero:
  link: /front
---
é [plain](a.md) and https://bare.example/

!!! note
    In [an admonition](b.md) and [a reference][r].

    ```
    [code](no.md)
    ```

<div markdown>
[card](c.md)
</div>

```{note}
[directive](d.md)
```

[shortcode]({{< relref "e.md#x" >}}) `{{< ref "no.md" >}}` {{< figure src="f.png" >}}

[r]: g.md
"""

RST = """\
Title
=====

See `one <../a.html#x>`_, Two_ and `again <two_>`_, ``no_``, :issue:`12`.

.. _two: https://b.example/

.. image:: c.png
   :target: d.html

.. code-block:: rst

   `no <no.html>`_
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.md",
            MARKDOWN,
            [
                (3, "/front", None),
                (5, "a.md", "plain"),
                (5, "https://bare.example/", "https://bare.example/"),
                (8, "b.md", "an admonition"),
                (15, "c.md", "card"),
                (19, "d.md", "directive"),
                (22, "e.md#x", "shortcode"),
                (22, "f.png", None),
                (24, "g.md", "a reference"),
            ],
        ),
        (
            "a.rst",
            RST,
            [
                (4, "../a.html#x", "one "),
                (4, "12", None),
                (6, "https://b.example/", "Two"),
                (6, "https://b.example/", "again "),
                (8, "c.png", None),
                (9, "d.html", None),
            ],
        ),
    ],
)
def test_each_address_with_its_line_text_and_bytes(name, text, expected, newline):
    body = ("\ufeff" + text).replace("\n", newline).encode()
    found = as_generated(name, body)
    assert [(one.line, one.href, one.text) for one in found] == expected
    assert [body[one.start : one.end].decode() for one in found] == [href for _, href, _ in expected]
