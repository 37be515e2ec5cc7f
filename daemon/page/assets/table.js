// The table of results, and the controls above it.

function searchBox(label) {
  const oninput = (event) => change({ q: event.target.value, id: null }, { replace: true });
  return h("input", {
    type: "search",
    name: "q",
    placeholder: label,
    "aria-label": label,
    oninput,
  });
}

/** Set controls from the address, which is all that Back restores. */
function showAddress(node, given) {
  for (const control of node.querySelectorAll("[name]")) {
    const value = given[control.name] ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }
}

function sortChoices({ columns, named }) {
  const choices = [
    ["", "Best first"],
    ["probability", "Least probable"],
    ["-probability", "Most probable"],
  ];
  if (named) choices.push(["-mentions", "Most named"], ["mentions", "Least named"]);
  columns.forEach((column, at) =>
    choices.push(
      [`${at}`, `${capitalised(column)}, A to Z`],
      [`-${at}`, `${capitalised(column)}, Z to A`],
    ),
  );
  return choices;
}

function filterControls(listing, focus) {
  const typed = ({ target }) => change({ [target.name]: target.value }, { replace: true });
  const choice = (name, choices) =>
    h(
      "select",
      { name, onchange: typed },
      choices.map(([value, label]) => h("option", { value }, label)),
    );
  const statuses = [...new Set(listing.results.map((result) => result.status))].filter(Boolean);
  const deep = h("input", {
    type: "checkbox",
    name: "deep",
    onchange: () => change({ deep: deep.checked && "1" }),
  });
  const search = searchBox(`Search ${focus}`);
  const readySentences = () => LIVE && ask("search", { focus, query: "" });
  return h(
    "div.controls",
    h(
      "div.search",
      search,
      h(
        "label",
        { onpointerenter: readySentences, onfocusin: readySentences },
        deep,
        " in sentences too",
      ),
    ),
    h(
      "label",
      "Probability ≥ ",
      h("input", {
        type: "number",
        name: "least",
        min: 0,
        max: 100,
        step: 5,
        placeholder: 0,
        oninput: typed,
      }),
      "%",
    ),
    listing.named &&
      h(
        "label",
        "Mentions ≥ ",
        h("input", { type: "number", name: "named", min: 0, placeholder: 0, oninput: typed }),
      ),
    statuses.length > 0 &&
      h("label", "Status ", choice("status", [["", "any"], ...statuses.map((one) => [one, one])])),
    h("label.sort", "Sort ", choice("sort", sortChoices(listing))),
  );
}

const filterTabs = (left, show = "all") =>
  Object.entries(left).map(
    ([name, results]) =>
      (results.length > 0 || name === show || !name.endsWith("ted")) &&
      button(
        [capitalised(name), " ", h("small", number(results.length))],
        () => change({ show: name === "all" ? null : name }),
        {
          "aria-pressed": String(name === show),
          "data-control": name,
        },
      ),
  );

function tableHead({ columns, named }, sort) {
  const cell = (label, first, kind) => {
    const reverse = first.startsWith("-") ? first.slice(1) : `-${first}`;
    const direction =
      [first, reverse].includes(sort) && (sort.startsWith("-") ? "descending" : "ascending");
    const resort = () => change({ sort: sort === first ? reverse : first });
    return h(
      `th.${kind}`,
      { "aria-sort": direction },
      button(label, resort, { "data-control": kind + first }),
    );
  };
  return h(
    "tr",
    columns.map((column, at) => cell(capitalised(column), `${at}`, "name")),
    cell("Probability", "-probability", "chance"),
    named && cell("Mentions", "-mentions", "mentions"),
    h("th.example", "Sentence"),
    LIVE && h("th.verdict", "Right?"),
  );
}

const ALIASES_IN_A_ROW = 3;

function tableRow(result, passage, listing, focus) {
  const open = (event) => {
    if (!event.target.closest("button, blockquote a") && getSelection().isCollapsed) {
      event.preventDefault();
      change({ id: result.id });
    }
  };
  const first = Math.max(result.cells.findIndex(Boolean), 0);
  const link = (text) =>
    h("a", { href: address({ ...here(), id: result.id }), "data-control": result.id }, text || "–");
  const aliases = result.aliases.filter(
    (alias) => alias.toLowerCase() !== result.name.toLowerCase(),
  );
  const remark =
    aliases.slice(0, ALIASES_IN_A_ROW).join(", ") || (result.status !== "actual" && result.status);
  return h(
    `tr.${standing(result)}`,
    {
      onclick: open,
      "data-id": result.id,
      "aria-current": Number(here().id) === result.id && "true",
    },
    result.cells.map((text, at) =>
      h(
        "td.name",
        { "data-column": result.cells.length > 1 && listing.columns[at] },
        at === first ? [link(text), remark && h("small", remark)] : text,
      ),
    ),
    h("td.chance", meter(result)),
    listing.named && h("td.mentions", number(result.mentions)),
    h("td.example", passage && quotation(passage, focus, { brief: true })),
    LIVE && h("td.verdict", verdictButtons(result, focus, { brief: true })),
  );
}
