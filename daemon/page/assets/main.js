// The menu, and showing the view that the address names.
// A view is {node, update}, and may have `keys`, `selected` and `followsDaemon`. `update` is called
// whenever the address or the database may have changed, and draws only what did.

const FOCUS_VIEWS = {
  results: resultsView,
  ...(LIVE && { review: reviewView }),
  method: methodView,
};
const OTHER_VIEWS = { overview: overviewView, documents: documentsView, document: documentView };
const POLL_SECONDS = 1;
const MOVING_KEYS = ["j", "k", "ArrowDown", "ArrowUp"]; // Only these repeat while they are held.
const [menu, main] = ["nav", "main"].map((tag) => document.querySelector(tag));
const banner = h("header.banner");
const latestView = onlyLatest();
let current = {};
let drawing; // settles once the view has been drawn

function drawMenu({ view, focus }) {
  const daemon = site.running ? "The daemon is running" : "No daemon is running";
  const item = (place, chosen, label, count) =>
    h(
      "a",
      { href: address(place), "aria-current": chosen && "page", "data-control": address(place) },
      h("span", label),
      count !== undefined && h("small", number(count)),
    );
  refill(
    menu,
    h("strong", site.title),
    item({ view: "overview" }, view === "overview", "Overview"),
    site.focus.map((one) =>
      item({ view: "results", focus: one.name }, one.name === focus, one.name, one.candidates),
    ),
    site.readable &&
      item({ view: "documents" }, view.startsWith("document"), "Documents", site.documents),
    h("small.state", LIVE ? daemon : `Report of ${site.made}`),
  );
}

function drawBanner({ view, focus }) {
  const one = heading(focus);
  banner.hidden = !one;
  if (!one) return;
  const tab = (name) =>
    h(
      "a",
      {
        href: address({ view: name, focus }),
        "aria-current": name === view && "page",
        "data-control": name,
      },
      capitalised(name),
    );
  refill(
    banner,
    h("h1", one.name, " ", h("small", focusSummary(one))),
    h("div.tabs", Object.keys(FOCUS_VIEWS).map(tab)),
    one.note && h("p.note", one.note),
  );
}

/** The place that the address names, or else the first screen. */
function wantedPlace() {
  const place = here();
  if (Object.hasOwn(FOCUS_VIEWS, place.view) && heading(place.focus)) return place;
  if (Object.hasOwn(OTHER_VIEWS, place.view)) return { ...place, focus: undefined };
  const first = !place.view && site.focus.find((one) => one.candidates);
  const start = first ? { view: "results", focus: first.name } : { view: "overview" };
  history.replaceState(null, "", address(start));
  return start;
}

function show() {
  drawing = draw().catch(showFailure);
}

async function draw() {
  const place = wantedPlace();
  const identity = JSON.stringify([place.view, place.focus ?? place.id]);
  drawMenu(place);
  drawBanner(place);
  if (identity !== current.identity) {
    current = { identity };
    document.title = `${place.focus ?? capitalised(place.view)} · ${site.title}`;
    const made = (FOCUS_VIEWS[place.view] ?? OTHER_VIEWS[place.view])(place);
    [...main.children].forEach((child) => child === banner || child.remove());
    menu.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
    scrollTo(0, 0);
    const view = await latestView(made);
    current = { identity, ...view };
    main.append(view.node);
  }
  await current.update?.();
}

/** Ask what the database holds now, and show it if that is news. */
async function refresh() {
  const before = JSON.stringify(site);
  const now = await ask("contents");
  if (JSON.stringify(Object.assign(site, now)) !== before) show();
}

async function poll(failedBefore) {
  const began = performance.now();
  const failure = document.hidden ? failedBefore : await refresh().catch((error) => error);
  if (failure && !failedBefore) showFailure(failure);
  if (failedBefore && !failure) notify("The server answers again.");
  if (site.running && current.followsDaemon && !failure) show();
  await drawing;
  // While a crawl changes a long list every moment, most of the time stays with the daemon.
  setTimeout(poll, Math.max(POLL_SECONDS * 1000, 2 * (performance.now() - began)), failure);
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]"))
    return;
  if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
    if (event.key === "Enter" && event.target.type === "search") event.target.blur();
    return;
  }
  if (event.key === "Enter" && event.target.closest("a, button")) return;
  const everywhere = {
    "/": () => main.querySelector("[type=search]")?.focus(),
    u: () => LIVE && undoLast(),
  };
  const action = current.keys?.[event.key] ?? everywhere[event.key];
  if (action) event.preventDefault();
  if (!event.repeat || MOVING_KEYS.includes(event.key)) action?.();
});
addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => {
  if (event.reason === OVERTAKEN) event.preventDefault();
  showFailure(event.reason);
});
document.addEventListener("selectionchange", () => current.selected?.(getSelection()));

main.append(banner);
await refresh();
if (LIVE) {
  localStorage.setItem("token", TOKEN); // for refused.js, when a bookmark outlives its server
  setTimeout(poll, POLL_SECONDS * 1000);
}
