// Every focus at a glance; and, when live, the daemon's progress and a form to add one.

const KIND_NAMES = { class: "Class", relation: "Relation", event: "Table" };
const PROBLEMS_SHOWN = 8;

function focusSummary({ kind, believed, candidates, paused }) {
  const counts = `${number(believed)} believed of ${number(candidates)}`;
  return [KIND_NAMES[kind], counts, paused && "paused"].filter(Boolean).join(" · ");
}

async function steer(what, given) {
  await ask(what, given);
  await refresh();
}

function focusCard(one) {
  const { name: focus, paused } = one;
  const link = (view, label) =>
    h("a", { href: address({ view, focus }), "data-control": view + focus }, label);
  const pause = button(
    paused ? "Resume" : "Pause",
    () => steer("pause", { focus, paused: !paused }),
    {
      kind: "plain",
      "aria-label": `${paused ? "Resume" : "Pause"} ${focus}`,
      "data-control": `pause${focus}`,
    },
  );
  return h(
    "li.card",
    h("h2", link("results", focus), " ", h("small", KIND_NAMES[one.kind], paused && " · paused")),
    h("p", h("strong", number(one.believed)), ` believed of ${number(one.candidates)}`),
    one.members > 0 &&
      h("small", `About ${number(Math.round(one.members.toPrecision(2)))} may be right.`),
    one.note && h("p.note", one.note),
    LIVE && h("p.actions", link("review", "Review"), pause),
  );
}

function progressCard({ running, problem, queues, sources, set_aside: aside }) {
  const waiting = Object.entries(queues).filter(([, count]) => count);
  const state = running
    ? waiting.length
      ? "The daemon is at work"
      : "The daemon is up to date"
    : "No daemon is running";
  const skipped = (source) =>
    Object.entries(source.skipped ?? {})
      .map(([end, count]) => `${number(count)} ${end}`)
      .join(", ");
  return [
    h("h2", state, " ", running && waiting.length > 0 && h("progress")),
    problem && h("p.note", `Work is held up: ${problem}.`),
    site.failure && h("p.note", site.failure),
    waiting.length > 0 &&
      h(
        "p",
        "Waiting: ",
        waiting
          .map(([worker, count]) => `${number(count)} for the ${worker.replace("-", " ")}`)
          .join(", "),
        ".",
      ),
    !running &&
      h(
        "p",
        button("Run until up to date", () => steer("run"), {
          kind: waiting.length ? "primary" : "",
          "data-control": "run",
        }),
      ),
    h(
      "ul.plain",
      sources.map((source) =>
        h(
          "li",
          source.source.replace(/^corpus:/, ""),
          " ",
          h(
            "small",
            counted(source.documents, "document"),
            source.state !== "ok" && `; ${source.state}`,
            skipped(source) && `; not read: ${skipped(source)}`,
          ),
        ),
      ),
    ),
    aside.length > 0 && [
      h("h3", `Set aside: ${number(aside.length)}`),
      h(
        "ul.plain",
        aside.slice(0, PROBLEMS_SHOWN).map((one) => h("li", one.key, " ", h("small", one.error))),
      ),
    ],
  ];
}

function overviewView() {
  const summary = h("p.quiet");
  const cards = h("ul.cards");
  const progress = LIVE && h("section.card");
  const latest = onlyLatest();
  async function update() {
    fill(
      summary,
      counted(site.documents, "document"),
      site.focus.length === 0 && ". Nothing is in focus.",
    );
    refill(cards, site.focus.map(focusCard));
    if (LIVE) refill(progress, progressCard(await latest(ask("status"))));
  }
  return {
    node: h(
      "div.overview",
      h("h1", site.title),
      summary,
      cards,
      LIVE && h("div.pair", addFocusCard(), progress),
    ),
    update,
    followsDaemon: true,
  };
}
