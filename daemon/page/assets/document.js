// One document's text, with each focus's names marked.

const COLOURS = 6; // .tint0 to .tint5 in documents.css
const FAINT = 0.2; // Names from this probability up to LIKELY are only underlined.
const LONGEST_NAME = 200; // characters
const tint = (focus) => `tint${site.focus.findIndex((one) => one.name === focus) % COLOURS}`;

/** Where names of several classes overlap, the likeliest is shown. */
function visibleHighlights(highlights, hidden) {
  const kept = [];
  for (const [start, end, focus, id, probability] of highlights) {
    if (probability < FAINT || hidden.has(focus) || !heading(focus)) continue;
    const last = kept.at(-1);
    const next = { start, end, focus, id, probability };
    if (!last || last.end <= start) kept.push(next);
    else if (probability > last.probability) kept[kept.length - 1] = next;
  }
  return kept;
}

/** It leads to its result. With an `href` or a `tabindex`, a selection could not start in it. */
function markedName({ focus, id, probability }, words) {
  const open = () => (location.hash = address({ view: "results", focus, id }));
  const link = {
    title: `${focus}, ${percent(probability)}`,
    onclick: () => getSelection().isCollapsed && open(),
  };
  return h(`a.${tint(focus)}.${probability < LIKELY ? "faint" : "named"}`, link, words);
}

/** The text's nodes. The sentence from `at` up to `to` is wrapped, to be lit and scrolled to. */
function markedText(shown, highlights, at, to) {
  const cut = cutter(shown.text);
  const words = (start, end) => cut(start - shown.start, end - shown.start);
  function stretch(low, high) {
    const nodes = [];
    const inside = highlights.filter((one) => one.start >= low && one.end <= high);
    for (const one of inside) {
      nodes.push(words(low, one.start), markedName(one, words(one.start, one.end)));
      low = one.end;
    }
    return [...nodes, words(low, high)];
  }
  if (!(at >= shown.start && to > at)) return stretch(shown.start, Infinity);
  return [stretch(shown.start, at), h("span.sought", stretch(at, to)), stretch(to, Infinity)];
}

/** Selecting words puts them into this form. They can be typed too. */
function missedNameForm(from) {
  const classes = site.focus.filter((one) => one.kind === "class").map((one) => one.name);
  const name = h("input", {
    name: "instance",
    required: true,
    maxlength: LONGEST_NAME,
    placeholder: "Select a missed name",
    "aria-label": "Missed name",
  });
  const add = ({ focus, instance }) => {
    answer(focus, { instance, reply: "add" });
    name.value = "";
    getSelection().removeAllRanges();
  };
  const choice = h("select", { name: "focus", "aria-label": "Class" }, options(classes, from));
  return LIVE && classes.length > 0 && form(add, name, choice, h("button.primary", "Add"));
}

function documentView({ id, from }) {
  const title = h("header");
  const legend = h("div.legend");
  const text = h("article");
  const foot = h("p.parts");
  const adder = missedNameForm(from);
  const hidden = new Set();
  const latest = onlyLatest();
  let shown, drawn, scrolled;

  /** A button that shows or hides one focus's marks, and counts its likely ones. */
  function switchFor({ name }) {
    const own = shown.highlights.filter(
      ([, , focus, , chance]) => focus === name && chance >= FAINT,
    );
    const likely = own.filter(([, , , , probability]) => probability >= LIKELY);
    const toggle = () => {
      if (!hidden.delete(name)) hidden.add(name);
      drawText();
    };
    const state = {
      kind: tint(name),
      "aria-pressed": `${!hidden.has(name)}`,
      "data-control": name,
    };
    return own.length > 0 && button([name, " ", h("small", likely.length)], toggle, state);
  }

  function drawText() {
    const back = from && button("← Back", () => history.back(), { kind: "plain" });
    const marks = visibleHighlights(shown.highlights, hidden);
    fill(legend, back, site.focus.map(switchFor), h("small", "Dotted names are doubtful."));
    fill(text, markedText(shown, marks, Number(here().at), Number(here().to)));
  }

  async function update() {
    const state = `${location.hash} ${site.focus.map((one) => one.version)}`;
    const selecting = scrolled === location.hash && !getSelection().isCollapsed;
    if (state === drawn || selecting) return;
    drawn = state;
    shown = await latest(
      ask("document", { id: Number(id), skip: Math.max(Number(here().at) || 0, 0) }),
    );
    const [, name, label, url, fields] = shown.origin;
    const kept = Object.entries(fields ?? {}).map(([field, value]) => ` · ${field}: ${value}`);
    const original = originalAddress({ name, url });
    const end = shown.start + [...shown.text].length;
    const part = (at, words) =>
      h("a", { href: address({ view: "document", id, from, at }) }, words);
    fill(
      title,
      h("h1", documentLabel(name, label)),
      h("small", name, kept, original && [" · ", outsideLink(original, "the original")]),
    );
    fill(
      foot,
      shown.start > 0 && part(shown.start - 1, "← Earlier part"),
      end < shown.length && part(end, "Next part →"),
    );
    drawText();
    if (scrolled !== location.hash)
      (text.querySelector(".sought") ?? title).scrollIntoView({ block: "center" });
    scrolled = location.hash;
  }

  function selected(selection) {
    const words = selection
      .toString()
      .replace(/\s+/g, " ")
      .replace(/^[ ,;:“"]+|[ ,;:”"]+$/g, "");
    if (adder && words && words.length <= LONGEST_NAME && text.contains(selection.anchorNode))
      adder.instance.value = words;
  }

  const keys = { a: () => adder && adder.instance.focus() };
  return { node: h("div.document", title, legend, text, foot, adder), update, keys, selected };
}
