// Words and numbers.

const BELIEVED = 0.9;
const LIKELY = 0.5;
const PLAIN_LETTERS = {
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  æ: "ae",
  œ: "oe",
  ð: "d",
  þ: "th",
  "♯": "#",
};

/** Plain lower-case words, each after a space. `fold` in searching.py does the same. */
function fold(text) {
  const bare = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f.'’ʻʼʿʾ]/g, "");
  const plain = bare.replace(/[øłđıæœðþ♯]/g, (letter) => PLAIN_LETTERS[letter]);
  return ` ${plain.replace(/[^\p{L}\p{N}+#]+/gu, " ").trim()}`;
}

/** Cuts a text at the database's offsets, which count characters and not UTF-16 units. */
function cutter(text) {
  if (!/[\ud800-\udfff]/.test(text)) return (start, end) => text.slice(start, end);
  const characters = [...text];
  return (start, end) => characters.slice(start, end).join("");
}

const NUMBERS = new Intl.NumberFormat("en");
const number = (value) => NUMBERS.format(value);
const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const percent = (share) => `${Math.floor(share * 100 + 1e-6)}%`; // 0.899 is not believed.
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** How a result stands, in a word. */
function standing({ probability, verdict }) {
  if (verdict) return verdict;
  if (probability === null) return "unassessed";
  return probability >= BELIEVED ? "believed" : probability >= LIKELY ? "likely" : "doubtful";
}

function meter(result) {
  const { probability, verdict } = result;
  if (verdict) return h(`span.badge.${verdict}`, capitalised(verdict));
  if (probability === null) return h("span.quiet", "not yet");
  const bar = h("span.bar", h("span", { style: { width: percent(probability) } }));
  return h(`span.meter.${standing(result)}`, bar, percent(probability));
}
