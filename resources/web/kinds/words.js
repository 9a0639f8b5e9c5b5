// What counts as a word. It mirrors kinds/words.py; tests/web/test_text_fields.py holds both to the same results.

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}\\p{sc=Tibetan}";
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])`;
const DIGIT = `(?:(?=${LETTER})\\p{Nd})`;
const SPACED = `(?:${DIGIT}[.,:/](?=${DIGIT})|${LETTER}(?:['’\\u200c\\u200d](?=${LETTER}))?)+`;
const NUMBER_PREFIX = "[-−]?\\.?(?=\\p{Nd})";

// Firefox before 125 has no Intl.Segmenter. GRAPHEME approximates Unicode's grapheme clusters for it.
const segmenter = Intl.Segmenter && new Intl.Segmenter(undefined, { granularity: "grapheme" });
const CONJUNCT = "[\\u094d\\u09cd\\u0acd\\u0b4d\\u0c4d\\u0d4d]\\u200d?\\p{L}";
const EXTENDER = "[\\p{M}\\p{Emoji_Modifier}\\u200c\\u200d\\u0e33\\u0eb3\\u1160-\\u11ff\\uff9e\\uff9f\\u{e0020}-\\u{e007f}]";
const EMOJI_SEQUENCE = `\\p{Extended_Pictographic}(?:${EXTENDER}*\\u200d\\p{Extended_Pictographic})*`;
const GRAPHEME = new RegExp(`\\r\\n|\\p{Cc}|(?:\\p{RI}{2}|${EMOJI_SEQUENCE}|[^])(?:${CONJUNCT}|${EXTENDER})*`, "gu");

/** Returns the `{index, segment}` of the grapheme cluster of `text` that contains `offset`. */
function findGrapheme(text, offset) {
  if (segmenter) return segmenter.segment(text).containing(offset);
  for (const { 0: segment, index } of text.matchAll(GRAPHEME)) if (index + segment.length > offset) return { index, segment };
}

/** The [start, end] of the character, as people see it, at this place. Places count UTF-16 units, as strings do. */
export function characterAt(text, place) {
  const from = Math.max(0, place - 100); // segmenting a whole long text for each character would be slow
  const { index, segment } = findGrapheme(text.slice(from, place + 100), place - from);
  return [from + index, from + index + segment.length];
}

/** Each word's [start, end]. With `marks`, each punctuation mark is a word too. */
export function findWords(text, marks = false) {
  const singleCharacter = marks ? "\\S" : "[\\p{L}\\p{N}\\p{S}%&@#]";
  const pattern = new RegExp(`(?<word>(?<prefix>${NUMBER_PREFIX})?${SPACED})|${singleCharacter}`, "gu");
  const unprefixedPattern = new RegExp(`(?<word>${SPACED})|${singleCharacter}`, "gu");
  const words = [];
  for (let match; (match = pattern.exec(text)); ) {
    // A prefix counts only after whitespace or "(". Safari before 16.4 has no lookbehind to express that.
    if (match.groups.prefix && /[^\s(]/.test(text.charAt(match.index - 1))) {
      unprefixedPattern.lastIndex = match.index;
      match = unprefixedPattern.exec(text);
    }
    pattern.lastIndex = match.groups.word ? match.index + match[0].length : characterAt(text, match.index)[1];
    words.push([match.index, pattern.lastIndex]);
  }
  return words;
}
