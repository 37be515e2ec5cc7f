// The form that adds a class, relation or table, with classes that the documents seem to hold.

const lines = (text = "") =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
const commas = (text = "") => lines(text.replaceAll(",", "\n"));
const input = (name, placeholder, required = false) => h("input", { name, placeholder, required });
const examples = (placeholder, required = false) =>
  h("textarea", { name: "seeds", rows: 2, placeholder, required });

const ADDING = {
  Class: () => [
    field("Name", input("focus", "Tool", true)),
    field(
      "What texts call it",
      input("labels", "tool, instrument"),
      "Optional; separated by commas.",
    ),
    field("Examples", examples(""), "Optional; one a line."),
  ],
  Relation: () => [
    field("Name", input("focus", "MadeOf", true)),
    field("From the class", input("subject", "Tool", true)),
    field("To the class", input("object", "Material", true)),
    field("How texts say it", input("labels", "made of"), "Separated by commas."),
  ],
  Table: () => [
    field("Name", input("focus", "Sale", true)),
    field(
      "Example sentences",
      examples("[seller: Acme] sold [item: its factory] to [buyer: Zeta].", true),
      "One a line, each column in brackets.",
    ),
  ],
};

async function addFocus({ labels, seeds, ...rest }) {
  await steer("add", { ...rest, labels: commas(labels), seeds: lines(seeds) });
  notify(`${rest.focus} is in focus.`);
}

function suggestionList() {
  const node = h("div.suggestions");
  const add = (label, pressed) =>
    addFocus({ focus: capitalised(label), labels: label }).then(() =>
      pressed.replaceWith(h("small", "in focus")),
    );
  const item = ({ label, count, examples }) =>
    h(
      "li",
      h(
        "span",
        h("b", capitalised(label)),
        ` about ${number(count)}`,
        h("small", examples.join(", ")),
      ),
      site.focus.some((one) => fold(one.name) === fold(label))
        ? h("small", "in focus")
        : button("Add", ({ target }) => add(label, target), { "aria-label": `Add ${label}` }),
    );
  async function suggest() {
    fill(node, h("p", "Looking through the documents… ", h("progress")));
    const found = await ask("discover").finally(() => fill(node, offer));
    fill(
      node,
      found.length
        ? h("ul.plain", found.map(item))
        : h("p", "The documents show no class clearly."),
    );
  }
  const offer = button("Suggest classes from the documents", suggest);
  return fill(node, offer);
}

function addFocusCard() {
  const card = h("section.card");
  function draw(kind) {
    const choose = (name) =>
      button(name, () => draw(name), {
        "aria-pressed": String(name === kind),
        "data-control": name,
      });
    const submit = (given) =>
      addFocus({ ...given, table: kind === "Table" }).then(() => draw(kind));
    return fill(
      card,
      h("h2", "Look for something else"),
      h("div.segments", Object.keys(ADDING).map(choose)),
      form(submit, ADDING[kind](), h("button.primary", "Add")),
      kind === "Class" && suggestionList(),
    );
  }
  return draw("Class");
}
