// A spreadsheet of everything that the filter shows.

// What makes a spreadsheet compute a cell, as in `export`. A semicolon may start a new cell.
const FORMULA = /(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g;
const CONTROL = /[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const UTF8_MARK = "\ufeff"; // Without it, Excel garbles accents.

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${value.replace(CONTROL, " ").replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}

async function download(focus, listing, results, query) {
  const cited = await ask("examples", { focus, ids: results.map((result) => result.id), query });
  const further = listing.named
    ? { mentions: (r) => r.mentions, aliases: (r) => r.aliases.join(" | ") }
    : { status: (r) => r.status, id: (r) => r.id };
  const columns = {
    probability: (r) => r.probability,
    verdict: (r) => r.verdict,
    ...further,
    sentence: (_, passage) => passage?.sentence,
    document: (_, passage) => passage?.name,
    title: (_, passage) => passage?.title,
    url: (_, passage) => passage?.url,
  };
  const kept = [...new Set(cited.origins.flatMap(([, , , , fields]) => Object.keys(fields ?? {})))];
  const rows = results.map((result) => {
    const [passage] = passagesOf(cited, result.id);
    const values = Object.values(columns).map((value) => value(result, passage));
    return [...result.cells, ...values, ...kept.map((name) => passage?.fields?.[name])];
  });
  const lines = [[...listing.columns, ...Object.keys(columns), ...kept], ...rows].map(
    (row) => `${row.map(csvCell)}\r\n`,
  );
  const href = URL.createObjectURL(new Blob([UTF8_MARK, lines.join("")], { type: "text/csv" }));
  h("a", { href, download: `${focus}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
