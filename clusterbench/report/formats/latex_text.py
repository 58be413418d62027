"""Plain text as LaTeX that needs no package."""

# ruff: noqa: RUF001

import re
import unicodedata

from clusterbench.messages import one_line

_MATH = {
    "±": r"\pm", "−": "-", "×": r"\times", "÷": r"\div", "·": r"\cdot", "†": r"\dagger",
    "‡": r"\ddagger", "§": r"\mathsection", "¶": r"\mathparagraph", "µ": r"\mu", "∞": r"\infty",
    "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "√": r"\surd", "→": r"\to",
    "←": r"\gets", "‖": r"\|", "°": r"^\circ", "$": r"\$", "<": "<", ">": ">", "|": "|",
    "\\": r"\backslash", "{": r"\{", "}": r"\}", "ς": r"\varsigma", "λ": r"\lambda",
    "Λ": r"\Lambda", "ℓ": r"\ell",
}  # fmt: skip
_MATH |= {
    letter: "\\"
    + (str.lower if letter.islower() else str.title)(unicodedata.name(letter).split()[-1])
    for letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΥΦΨΩ"
}
_MATH |= {digit: f"^{unicodedata.digit(digit)}" for digit in "⁰¹²³⁴⁵⁶⁷⁸⁹"}
_MATH |= {digit: f"_{unicodedata.digit(digit)}" for digit in "₀₁₂₃₄₅₆₇₈₉"}

_SYMBOLS = {symbol: f"${command}$" for symbol, command in _MATH.items()}
_SYMBOLS |= {symbol: f"\\{symbol}" for symbol in "&%#_"}
# After a row's end, a bare [ or * would be read as part of the \\ before it.
_SYMBOLS |= {symbol: f"{{{symbol}}}" for symbol in "[]*`"}
_SYMBOLS |= {
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': r"\texttt{\char34}",
    "–": "--", "—": "---", "“": "``", "”": "''", "‘": "`", "’": "'", "…": r"\dots{}",
    "\N{NO-BREAK SPACE}": "~", "ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}",
    "Œ": r"\OE{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "ı": r"\i{}",
}  # fmt: skip
_SYMBOLS |= {
    raised: rf"\textsuperscript{{{unicodedata.normalize('NFKC', raised)}}}"
    for raised in "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
}
# LaTeX's default font encoding lacks these.
_SYMBOLS |= {
    symbol: rf"\UseTextSymbol{{T1}}{{\{command}}}"
    for symbol, command in {
        "ð": "dh", "Ð": "DH", "þ": "th", "Þ": "TH", "đ": "dj", "Đ": "DJ",
        "«": "guillemotleft", "»": "guillemotright", "„": "quotedblbase",
    }.items()
}  # fmt: skip

_ACCENTS = {
    "\u0300": r"\`", "\u0301": r"\'", "\u0302": r"\^", "\u0303": r"\~", "\u0304": r"\=",
    "\u0306": r"\u", "\u0307": r"\.", "\u0308": r"\"", "\u030a": r"\r", "\u030b": r"\H",
    "\u030c": r"\v", "\u0323": r"\d", "\u0326": r"\textcommabelow", "\u0327": r"\c",
    "\u0328": r"\UseTextAccent{T1}{\k}",
}  # fmt: skip


def escape(text: str) -> str:
    """Scripts that pdfLaTeX has no font for, such as Chinese, are left as they are."""
    characters = unicodedata.normalize("NFC", one_line(text))
    # Braces keep two hyphens from becoming a dash.
    return "-{}-".join("".join(map(_character, part)) for part in characters.split("--"))


def escape_breakable(text: str) -> str:
    """Like `escape`, but a line may end within a word so long that it is a path or the like."""
    parts = re.split(r"(\S{19,})", unicodedata.normalize("NFC", one_line(text)))
    return "".join(
        r"\allowbreak{}".join(map(escape, re.findall(r"[^/_]{1,14}[/_]?|.", part)))
        if index % 2
        else escape(part)
        for index, part in enumerate(parts)
    )


def escape_number(text: str) -> str:
    """Like `escape`, with a true minus sign and powers of ten."""
    text = escape(re.sub(r"(?<!\w)-(?=[\d∞])", "−", text))
    return re.sub(r"(?<=[\d)])e\+?(-?)0*(\d+)", r"${\\cdot}10^{\1\2}$", text)


def _character(character: str) -> str:
    if character in _SYMBOLS:
        return _SYMBOLS[character]
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if not (letter.isascii() and all(accent in _ACCENTS for accent in accents)):
        return character
    for accent in accents:
        letter = f"{_ACCENTS[accent]}{{{letter}}}"
    return letter
