// Sentences, with their names marked and a link to their place.

const originsById = new WeakMap();

/** The sentences of one result, out of an answer that may hold those of many. */
function passagesOf({ passages, origins }, id) {
  if (!originsById.has(origins))
    originsById.set(origins, new Map(origins.map((one) => [one[0], one])));
  return (passages[id] ?? []).map(([text, start, sentence, marks, rule, page]) => {
    const [, name, title, url, fields] = originsById.get(origins).get(text);
    return { text, start, sentence, marks, rule, page, name, title, url, fields };
  });
}

/** A title, or else the name without its folders. */
const documentLabel = (name, title) =>
  title || (name.startsWith("/") ? name.split("/").pop() : name);

/** Only a web page or, from a report, a file is linked to; never "javascript:" or the like. */
function originalAddress({ name, url, page }) {
  const isFile = !LIVE && /^\/[^/].*\.[a-z0-9]+$/i.test(name);
  const file = isFile && `file://${name.split("/").map(encodeURIComponent).join("/")}`;
  const found = /^https?:\/\//i.test(url) ? url : file;
  return found && page ? `${found}#page=${page}` : found;
}

const outsideLink = (href, label) =>
  h("a", { href, target: "_blank", rel: "noopener noreferrer" }, label);

function originLink(passage, focus) {
  const { text, start, sentence, name, title, page } = passage;
  const label = documentLabel(name, title) + (page ? `, page ${page}` : "");
  if (site.readable) {
    const place = {
      view: "document",
      id: text,
      at: start,
      to: start + [...sentence].length,
      from: focus,
    };
    return h("a", { href: address(place), title: name }, label);
  }
  const href = originalAddress(passage);
  return href ? outsideLink(href, label) : h("span", label);
}

const LEAD_IN = 50; // characters before the first mark, in a list

/** With `brief`, a long run-up is left out, so that the name shows in the first line or two. */
function markedSentence({ sentence, marks }, brief) {
  const cut = cutter(sentence);
  const pieces = [];
  let at = 0;
  for (const [start, end] of marks) {
    pieces.push(cut(at, start), h("mark", cut(start, end)));
    at = end;
  }
  if (brief && pieces[0]?.length > 1.3 * LEAD_IN)
    pieces[0] = pieces[0].slice(-LEAD_IN).replace(/^\S*/, "…");
  return [...pieces, cut(at)];
}

function quotation(passage, focus, { brief = false } = {}) {
  const rule = !brief && passage.rule && ` · ${passage.rule}`;
  return h(
    "blockquote",
    h("p", markedSentence(passage, brief)),
    h("small", originLink(passage, focus), rule),
  );
}
