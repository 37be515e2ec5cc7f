// How a focus's results came about.

const CHIPS_AT_FIRST = 40;

function chipList(title, items) {
  const list = h("ul.chips");
  const draw = (most) =>
    fill(
      list,
      items.slice(0, most).map((item) => h("li", item)),
      items.length > most &&
        h(
          "li",
          button(`and ${number(items.length - most)} more`, () => draw(Infinity)),
        ),
    );
  return items.length > 0 && h("section", h("h2", title), draw(CHIPS_AT_FIRST));
}

function chart(svg) {
  const alt = svg.match(/<title>(.*?)<\/title>/)[1];
  return h("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}`, alt });
}

function methodView({ focus }) {
  const node = h("div.method");
  let drawn;
  async function update() {
    if (drawn === heading(focus).version) return;
    drawn = heading(focus).version;
    const { charts, learned } = await ask("workings", { focus });
    fill(
      node,
      h("div.charts", charts.map(chart)),
      Object.entries(learned).map((pair) => chipList(...pair)),
    );
  }
  return { node, update };
}
