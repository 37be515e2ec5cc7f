// One result: whether it is believed, why, and where it is named.

const SENTENCES_AT_FIRST = 4;
const NO_DOCUMENTS =
  "`review --web` and `report --documents` show every occurrence, and the whole documents.";
const STANDINGS = {
  accepted: () => "You accepted it, which overrides the evidence.",
  rejected: () => "You rejected it, which overrides the evidence.",
  unassessed: () => "It was found, and has not been assessed yet.",
  believed: (chance) => `Believed: it is ${chance} likely to be right.`,
  likely: (chance) => `Likely, at ${chance}, but not believed: that takes ${percent(BELIEVED)}.`,
  doubtful: (chance) => `Not believed: it is only ${chance} likely to be right.`,
};

/** A weight is log-odds: 2 multiplies the odds by about seven, and 0.5 by less than two. */
function strength(weight) {
  const degree = Math.abs(weight) >= 2 ? "strongly " : Math.abs(weight) < 0.5 ? "slightly " : "";
  return degree + (weight < 0 ? "against" : "for");
}

function weightsPicture(reasons) {
  const most = Math.max(2, ...reasons.map(({ weight }) => Math.abs(weight)));
  const line = ({ text, weight }) => {
    const bar = h("span", { style: { width: `${(50 * Math.abs(weight)) / most}%` } });
    const title = `${weight > 0 ? "+" : ""}${weight.toFixed(2)} in log-odds`;
    const start = /^(to start with|any row)/.test(text); // the odds before any evidence
    return h(
      `li.${weight < 0 ? "against" : "for"}.${start ? "start" : ""}`,
      { title },
      h("span", capitalised(text)),
      h("span.weight", bar),
      h("small", start ? "starting point" : strength(weight)),
    );
  };
  return h("ul.weights", reasons.filter(({ weight }) => weight).map(line));
}

function evidenceList(passages, focus) {
  const list = h("div");
  const draw = (most) =>
    fill(
      list,
      passages.slice(0, most).map((passage) => quotation(passage, focus)),
      passages.length > most &&
        button(`Show more (${number(passages.length - most)} left)`, () => draw(most + 100), {
          "data-control": "evidence",
        }),
    );
  return draw(SENTENCES_AT_FIRST);
}

/** Every place, fetched a part at a time. */
function occurrenceList(result, focus) {
  const list = h("div");
  const section = h("section", { hidden: true });
  let skip = 0;
  const more = button("Show more", load);
  async function load() {
    more.disabled = true;
    const found = await ask("occurrences", { focus, id: result.id, skip }).finally(
      () => (more.disabled = false),
    );
    list.append(...passagesOf(found.cited, result.id).map((passage) => quotation(passage, focus)));
    [skip, more.hidden, section.hidden] = [found.next, found.next === null, !list.firstChild];
  }
  load();
  return fill(section, h("h3", `Every occurrence (${number(result.mentions)})`), list, more);
}

function aliasList(result, focus) {
  const part = (alias) =>
    button("×", () => answer(focus, { instance: alias, reply: "no" }), {
      "aria-label": `Reject the spelling ${alias}`,
      title: "Reject this spelling",
    });
  const chips = result.aliases.map((alias) =>
    h("li", alias, LIVE && fold(alias) !== fold(result.name) && part(alias)),
  );
  return chips.length > 0 && h("section", h("h3", "Also written"), h("ul.chips", chips));
}

async function resultPanel(result, listing, focus) {
  const { reasons, evidence } = await ask("result", {
    focus,
    id: result.id,
    query: result.instance,
  });
  const cells = listing.columns.map(
    (column, at) => result.cells[at] && [h("dt", column), h("dd", result.cells[at])],
  );
  const close = button("×", () => change({ id: null }), {
    kind: "close",
    "aria-label": "Close",
    "data-control": "close",
  });
  const passages = passagesOf(evidence, result.id);
  return [
    h("header", h("h2", result.name || focus), close),
    h(`p.standing.${standing(result)}`, STANDINGS[standing(result)](percent(result.probability))),
    LIVE && answerButtons(result, focus, passages[0]),
    !listing.named && h("dl", cells, result.status && [h("dt", "status"), h("dd", result.status)]),
    reasons.length > 0 && h("section", h("h3", "Why"), weightsPicture(reasons)),
    aliasList(result, focus),
    passages.length > 0 && h("section", h("h3", "Evidence"), evidenceList(passages, focus)),
    LIVE && occurrenceList(result, focus),
    !site.readable && h("p.quiet", NO_DOCUMENTS),
  ];
}
