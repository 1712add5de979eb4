"""HTML and SVG elements that escape their text.

Text takes the page's colour and fills are translucent, so that any background will do. Styles are
inline, because a notebook shares one style sheet among all its outputs.
"""

import html

COLOURS = {
    "pass": "#3b8eea",
    "copy": "#e39a1c",
    "NumPy": "#d9558d",
    "call": "#8f6bd6",
    "array": "#8a8f98",
}
RULE = "1px solid #8a8f9855"


class Markup(str):
    """Text that needs no more escaping."""


def tag(name: str, /, *children: str, **attributes: object) -> Markup:
    """An underscore in an attribute's name stands for a hyphen."""
    options = "".join(
        f' {key.replace("_", "-")}="{html.escape(str(value))}"' for key, value in attributes.items()
    )
    body = "".join(part if isinstance(part, Markup) else html.escape(part) for part in children)
    return Markup(f"<{name}{options}>{body}</{name}>")


def card(title: str, *children: str) -> str:
    heading = tag("div", title, style="font-weight:600;margin-bottom:8px")
    style = "font:13px/1.4 system-ui,sans-serif;text-align:left;overflow-x:auto"
    return str(tag("div", heading, *children, style=style))


def picture(label: str, width: int, height: float, *shapes: str) -> Markup:
    return tag(
        "svg",
        *shapes,
        role="img",
        aria_label=label,
        viewBox=f"0 0 {width} {height:.0f}",
        width=width,
        fill="currentColor",
        font_size=12,
        style="display:block;max-width:100%;height:auto",
    )


def text(x: float, y: float, words: str, **attributes: object) -> Markup:
    return tag("text", words, x=round(x), y=round(y), **attributes)


def box(
    x: float, y: float, width: float, height: float, kind: str, hint: str, **attributes: object
) -> Markup:
    place = {"x": x, "y": y, "width": width, "height": height}
    rounded = {name: round(value, 1) for name, value in place.items()}
    return tag("rect", tag("title", hint), fill=COLOURS[kind], **rounded, **attributes)
