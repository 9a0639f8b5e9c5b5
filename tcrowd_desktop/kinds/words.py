"""What counts as a word, in any script."""

import regex

# Scripts that are written without spaces. Each of their characters counts as a word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
# Punctuation that changes the meaning is part of its word: don't, 12.5, 1/2, -3, .5. So are signs such as € and %.
_WORD = rf"""
    (?:(?<![^\s(])[-−]?\.?(?=\d))? {_LETTER}+ (?: (?:['’\u200c\u200d] | (?<=\d)[.,:/](?=\d)) {_LETTER}+ )*
    | (?=[\p{{L}}\p{{N}}\p{{S}}%&@\#]) \X
"""
WORD = regex.compile(_WORD, regex.VERBOSE | regex.V1)
