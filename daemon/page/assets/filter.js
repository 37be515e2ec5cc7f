// Which results the address asks for, and in what order.

const FILTERS = {
  all: () => true,
  likely: (result) => result.probability >= LIKELY,
  believed: (result) => result.probability >= BELIEVED,
  accepted: (result) => result.verdict === "accepted",
  rejected: (result) => result.verdict === "rejected",
};
const IN_A_SENTENCE = 5; // the worst rank of a match

/** 0 for the very name, then an alias, a name's start, a word's start, and anywhere in it. */
function matchRank(result, wanted, joined) {
  result.folded ??= [...result.cells, ...result.aliases].map(fold);
  result.joined ??= result.folded.map((text) => text.replaceAll(" ", ""));
  const exact = result.joined.indexOf(joined);
  if (exact >= 0) return exact < result.cells.length ? 0 : 1;
  if (result.folded[0].startsWith(wanted)) return 2;
  const words = result.folded.join("");
  if (wanted.split(/(?= )/).every((word) => words.includes(word))) return 3;
  return result.folded.some((text) => text.includes(wanted.slice(1))) ? 4 : null;
}

/** The results that match a query, best match first. `quoted` has ids whose sentences match. */
function matching(results, query, quoted = new Set()) {
  const wanted = fold(query);
  if (wanted === " ") return results.filter((result) => result.name.includes(query.trim()));
  const joined = wanted.replaceAll(" ", "");
  const ranks = Array.from({ length: IN_A_SENTENCE + 1 }, () => []);
  for (const result of results) {
    const rank =
      matchRank(result, wanted, joined) ?? (quoted.has(result.id) ? IN_A_SENTENCE : null);
    ranks[rank]?.push(result);
  }
  return ranks.flat();
}

const ALPHABET = new Intl.Collator("en", { numeric: true });

/** `order` is "probability", "mentions" or a column's number; with "-" in front, descending. */
function sorted(results, order) {
  if (!order) return results;
  const [key, sign] = order.startsWith("-") ? [order.slice(1), -1] : [order, 1];
  if (key === "probability" || key === "mentions")
    return [...results].sort((a, b) => sign * (a[key] - b[key]));
  const [filled, empty] = [true, false].map((has) =>
    results.filter((one) => !!one.cells[key] === has),
  );
  return [...filled.sort((a, b) => sign * ALPHABET.compare(a.cells[key], b.cells[key])), ...empty];
}

/** The results to show, and how many each of the filters would leave. */
async function chosenResults(
  { results },
  { focus, q = "", deep, show, least = 0, named = 0, status, sort },
) {
  const quoted = deep && fold(q) !== " " ? await ask("search", { focus, query: q }) : [];
  const found = matching(results, q, new Set(quoted)).filter(
    (result) =>
      100 * result.probability + 1e-6 >= least &&
      result.mentions >= named &&
      (!status || result.status === status),
  );
  const left = Object.fromEntries(
    Object.entries(FILTERS).map(([name, keep]) => [name, found.filter(keep)]),
  );
  return { results: sorted(Object.hasOwn(left, show) ? left[show] : found, sort), left };
}
