// The list of a focus's results, with one of them open beside it.

const ROWS_AT_ONCE = 50;
const FURTHEST_ROW = 2000; // The list grows to show an open result, as after Back, up to here.
const SHOWN_IN_PANEL = ["id", "cells", "probability", "verdict", "mentions", "aliases"];

async function resultsView({ focus }) {
  let listing = await listingOf(focus);
  let results = [];
  let rows = ROWS_AT_ONCE;
  let filter = null;
  let opened = null;
  let answersThen = 0; // how many had been given when the filter was set
  let drawnListing, panelState;
  const latestListing = onlyLatest();
  const latestList = onlyLatest();
  const latestPanel = onlyLatest();
  const controls = filterControls(listing, focus);
  const tabs = h("div.segments");
  const head = h("thead");
  const body = h("tbody");
  const total = h("output");
  const panel = h("aside", { "aria-label": "Result", tabindex: -1, hidden: true });
  const sentenceQuery = () => (here().deep && here().q) || "";
  const more = button("Show more", () => drawRows((rows += 2 * ROWS_AT_ONCE)));
  const save = button("Download CSV", saveAll, { kind: "primary" });
  const rowOf = (id) => body.querySelector(`tr[data-id="${Number(id)}"]`);

  async function saveAll() {
    await answersStored();
    const now = await listingOf(focus);
    const chosen = await chosenResults(now, here());
    await download(focus, now, chosen.results, sentenceQuery());
    notify(`Downloaded ${counted(chosen.results.length, "row")}.`);
  }

  async function drawRows() {
    const shown = results.slice(0, rows);
    const ids = shown.map((result) => result.id);
    const cited = await latestList(ask("examples", { focus, ids, query: sentenceQuery() }));
    refill(
      body,
      shown.map((result) => tableRow(result, passagesOf(cited, result.id)[0], listing, focus)),
    );
    more.hidden = rows >= results.length;
  }

  /** After an answer, rows keep their places, so that the next click lands where it is meant to. */
  function steadied(fresh) {
    const byId = new Map(listing.results.map((result) => [result.id, result]));
    const kept = new Set(
      results
        .slice(0, rows)
        .map(({ id }) => byId.get(id))
        .filter(Boolean),
    );
    return [...kept, ...fresh.filter((result) => !kept.has(result))];
  }

  async function drawList(given, sameFilter) {
    const chosen = await latestList(chosenResults(listing, given));
    if (!sameFilter) [rows, answersThen] = [ROWS_AT_ONCE, answersGiven];
    results = answersGiven > answersThen ? steadied(chosen.results) : chosen.results;
    const at = results.findIndex((result) => result.id === Number(given.id));
    if (at < FURTHEST_ROW) rows = Math.max(rows, at + 1);
    refill(tabs, filterTabs(chosen.left, given.show));
    refill(head, tableHead(listing, given.sort));
    await drawRows();
    const all = listing.results.length;
    fill(save, `Download CSV (${counted(chosen.results.length, "row")})`);
    fill(
      total,
      all ? `${number(chosen.results.length)} of ${number(all)}` : "Nothing has been found yet.",
    );
  }

  async function drawPanel(id) {
    const result = listing.results.find((one) => one.id === Number(id));
    const state = result && JSON.stringify(result, SHOWN_IN_PANEL);
    if (state === panelState) return latestPanel(); // which also drops a panel that is on its way
    const content = await latestPanel(result && resultPanel(result, listing, focus));
    panelState = state;
    const before = opened;
    const inside = panel.contains(document.activeElement);
    opened = result?.id;
    fill(panel, content).hidden = !result;
    if (opened === before) return;
    rowOf(before)?.removeAttribute("aria-current");
    rowOf(opened)?.setAttribute("aria-current", "true");
    rowOf(opened ?? before)?.scrollIntoView({ block: "nearest" });
    panel.scrollTop = 0;
    if (result) panel.focus({ preventScroll: true });
    else if (inside) rowOf(before)?.querySelector("a").focus();
  }

  async function update() {
    showAddress(controls, here());
    listing = await latestListing(listingOf(focus));
    const wanted = address({ ...here(), id: null });
    if (wanted !== filter || listing !== drawnListing) {
      const sameFilter = wanted === filter;
      [filter, drawnListing] = [wanted, null];
      await drawList(here(), sameFilter);
      drawnListing = listing;
    }
    await drawPanel(here().id);
  }

  function step(by) {
    const at = results.findIndex((result) => result.id === Number(here().id)) + by;
    if (at >= rows) more.click();
    if (results[at]) change({ id: results[at].id }, { replace: Boolean(here().id) });
  }

  function judge(reply) {
    const result = results.find((one) => one.id === Number(here().id));
    if (!LIVE || !result) return;
    answer(focus, { instance: result.instance, name: result.name, reply });
    step(1);
  }

  const list = h(
    "div.list",
    controls,
    h("div.summary", tabs, total, save),
    h(listing.columns.length > 2 ? "table.wide" : "table", head, body),
    more,
    keyHelp({
      "/": "search",
      j: "next",
      k: "previous",
      ...(LIVE && { y: "right", n: "wrong", u: "undo" }),
    }),
  );
  const keys = {
    j: () => step(1),
    k: () => step(-1),
    y: () => judge("yes"),
    n: () => judge("no"),
    Escape: () => here().id && change({ id: null }),
  };
  return { node: h("div.results", list, panel), update, keys };
}
