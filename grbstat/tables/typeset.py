"""Numbers as journals typeset them, and LaTeX's markup, as plain text."""

from __future__ import annotations

import re

#: Found in every cell that `plain_number` could change. Most columns have none, and are skipped.
MARKUP = re.compile(r"[^\x00-\x7f]|[$\\^*{(]|[xX] ?10|\+/?-|\+[oO][rR]")

_SYMBOLS = {
    "pm": "±", "times": "×", "cdot": "·", "mu": "µ", "upmu": "µ", "textmu": "µ", "micro": "µ",
    "AA": "Å", "prime": "'", "sim": "~", "approx": "~", "simeq": "~", "textminus": "-",
    "lt": "<", "textless": "<", "le": "≤", "leq": "≤", "lesssim": "≤",
    "gt": ">", "textgreater": ">", "ge": "≥", "geq": "≥", "gtrsim": "≥",
    "dagger": "†", "dag": "†", "ddagger": "‡", "ddag": "‡", "ast": "*", "star": "*",
    "nodata": "...", "ldots": "...", "cdots": "...", "dots": "...", "log": "log ",
}  # fmt: skip
_STYLE = re.compile(
    r"(math|text)(rm|bf|it|sf|tt|sc)?|rm|bf|it|sf|tt|sc|em|emph|[mh]box|ensuremath|left|right"
    r"|ph[nsd]|d?colhead|num|tiny|small|scriptsize|footnotesize|q?quad"
)
_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_NOTE = re.compile(r"\\(?:tablenotemark|tablefootmark|tnote|textsuperscript)\s*" + _GROUP)
_HIDDEN = re.compile(r"\\(?:phantom|phm|[hv]space\*?|label|nocolhead)\s*" + _GROUP)
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵃᵇᶜᵈᵉᶠᵍʰ", "0123456789-+abcdefgh", strict=True))
_THIN = "\u2009\u200a\u202f\u2006"
_CHARACTERS = str.maketrans(
    dict.fromkeys("−–‐‑‒－﹣", "-")
    | dict.fromkeys(_THIN + "\u00a0\u2002\u2003\u2005\u2007\u2008", " ")
    | dict.fromkeys("\u200b\u2060\u200e", "")
    | dict(zip("＋．０１２３４５６７８９＜＞≲≳⩽⩾⋅∗", "+.0123456789<>≤≥≤≥·*", strict=True))
)

_DIGITS = r"(?:\d[\d.,]*|[.,]\d+)"
_NUMBER = rf"{_DIGITS}(?:[eE][-+]?\d+)?"
# Text copied from a PDF has lost its superscripts. 3x100 is three exposures, and no power.
_TIMES_TEN = r" ?[x×X*·] ?10 ?(?:(?:\^|\*\*) ?\(?([-+]?\d+)\)?|([-+]\d+)|(?P<flat>[1-9]\d?))"
_POWER = re.compile(_TIMES_TEN + "$")
_SCALE = re.compile(rf"\d+(?:\.\d*)?(?:[eE][-+]?\d+)?(?:{_TIMES_TEN})?")
_FOOTNOTE = re.compile(r"(?:\s*(?:\^\(?[a-z*†‡§¶](?:,? ?[a-z*†‡§¶])*\)?|[*†‡§¶]+))+$")
_MEASUREMENT = re.compile(
    rf"(?P<value>[-+]?{_NUMBER}) ?(?:(?:±|\+/?-|\+[oO][rR] ?-) ?(?P<error>{_NUMBER})"
    rf"|\((?P<bracket>\d*[.,]\d+)\)|(?<! )\((?P<last>\d+)\)"
    rf"|\^\+(?P<up>{_NUMBER}) ?_-(?P<down>{_NUMBER})"
    rf"|_-(?P<down2>{_NUMBER}) ?\^\+(?P<up2>{_NUMBER}))?"
)


def plain_text(cell: str) -> str:
    r"""Return LaTeX as text: ``$F_\nu$ ($\mu$Jy)`` gives ``F_nu (µJy)``."""
    cell = _NOTE.sub(r"^\1", _HIDDEN.sub("", cell))
    cell = re.sub(r"\\[,;:]", "\u2009", cell.replace(r"\!", ""))
    cell = re.sub(r"\\ |(?<=\S)~", " ", cell)
    cell = re.sub(r"\\(mu|upmu|textmu|micro) +", r"\\\1{}", cell)
    cell = re.sub(r"\\([A-Za-z]+)", lambda found: _command(found[1]), cell)
    cell = re.sub(r"\\([%&_#$])|[${}]", lambda found: found[1] or "", cell)
    return re.sub(r"([_^]) +", r"\1", re.sub(r"[ \t\n]+", " ", cell)).replace("^'", "'").strip()


def _command(name: str) -> str:
    return _SYMBOLS.get(name, "" if _STYLE.fullmatch(name) else name)


def plain_characters(text: str) -> str:
    """Return typographers' signs and superscripts as typed ones: ``cm⁻²`` gives ``cm^-2``."""
    raised = "".join(_RAISED)
    text = re.sub(f"[{raised}]+", lambda run: "^" + "".join(map(_RAISED.__getitem__, run[0])), text)
    return text.translate(_CHARACTERS).strip()


def split_scale(unit: str) -> tuple[float, str]:
    """Split a unit like ``$10^{51}$ erg``, ``×10⁻³ Jy`` or VizieR's ``10-7W`` after its factor."""
    text = plain_characters(plain_text(unit))
    text = re.sub(r"^[x×]? ?(?=10 ?(\^|\*\*|[-+]))", "1x", re.sub(r"^[x×] ?(?=1[.eE])", "", text))
    match = _SCALE.match(text)
    scale = match and _measurement(match[0])
    return (float(scale), text[match.end() :].lstrip(" *")) if match and scale else (1.0, text)


def plain_number(cell: str) -> tuple[str, bool]:
    """Return a typeset number in plain form, and whether a footnote mark was dropped from it.

    The forms are ``-1.2e-3``, ``<5``, ``20.12±0.05`` and ``20.1+0.2-0.1``; a mark for no value
    gives ``...``. Any other cell comes back as it is.
    """
    if len(cell) > 200 or not MARKUP.search(cell):
        return cell, False
    text = plain_text(cell)
    if text in ("...", "⋯", "-", "--", "---"):
        return "...", False
    text = re.sub(rf"(?<=\d)[{_THIN}](?=\d{{3}}(?!\d))|(?<=\.\d{{3}})[{_THIN}](?=\d)", "", text)
    text, marks = _FOOTNOTE.subn("", plain_characters(text))
    bound, text = re.findall(r"^([<>≤≥]?) ?(.*)", text, re.S)[0]
    number = _measurement(re.sub(r"^(?:--|([-+])) ?", lambda sign: sign[1] or "-", text))
    return (cell, False) if number is None else (bound + number, bool(marks))


def _measurement(text: str) -> str | None:
    if power := re.fullmatch(r"([-+]?)10(?:\^|\*\*)([-+]?\d{1,2}(\.\d+)?)", text):
        return power[1] + (repr(10 ** float(power[2])) if power[3] else f"1e{power[2]}")
    exponent = ""
    if power := _POWER.search(text) or re.search(r"(?<=\))[eE]([-+]?\d+)$", text):
        text, exponent = text[: power.start()], f"e{power[power.lastindex or 1]}"
        if "e" in text.lower() or (power.lastgroup == "flat" and "." not in text):
            return None
        text = text[1:-1].strip() if text.startswith("(") and text.endswith(")") else text
    found = _MEASUREMENT.fullmatch(text)
    if found is None:
        return None
    value, error = found["value"], found["error"] or found["bracket"]
    if found["last"]:  # 20.12(5) gives the error in the last digits
        if "e" in value.lower():
            return None
        _, *decimals = re.split(r"([.,])", value, maxsplit=1)
        mark, places = (decimals[0], len(decimals[1])) if decimals else (".", 0)
        error = f"{int(found['last']) / 10**places:.{places}f}".replace(".", mark)
    if up := found["up"] or found["up2"]:
        return f"{value}{exponent}+{up}{exponent}-{found['down'] or found['down2']}{exponent}"
    return f"{value}{exponent}±{error}{exponent}" if error else value + exponent
