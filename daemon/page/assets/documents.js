// The list of documents.

function documentsView() {
  const controls = h("div.controls", searchBox("Search titles and names"));
  const list = h("ul.documents");
  const total = h("output");
  const latest = onlyLatest();
  const more = button("Show more", () => load(list.children.length));
  let drawn;
  async function load(skip) {
    const found = await latest(ask("documents", { query: here().q ?? "", skip }));
    const items = found.origins.map(([id, name, title], at) =>
      h(
        "li",
        h(
          "a",
          { href: address({ view: "document", id }), title: name },
          documentLabel(name, title),
        ),
        h("small", found.openings[at]),
      ),
    );
    fill(list, skip > 0 && [...list.children], items);
    fill(total, counted(found.total, "document"));
    more.hidden = list.children.length >= found.total;
  }
  async function update() {
    showAddress(controls, here());
    const state = `${site.documents} ${here().q}`;
    if (drawn === state) return;
    drawn = state;
    await load(0);
  }
  return { node: h("div", h("h1", "Documents"), controls, total, list, more), update };
}
