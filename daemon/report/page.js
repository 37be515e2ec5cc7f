// Text from documents only ever becomes text nodes here, never markup.
"use strict";

const PAGE_ROWS = 50;
const sections = [...document.querySelectorAll("section")];
const opened = new Set();

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function quotation(data, [sentence, source, rule, marks]) {
  const text = data.sentences[sentence];
  const [title, url] = data.sources[source];
  const paragraph = element("p");
  let at = 0;
  for (const [start, end] of marks) {
    paragraph.append(text.slice(at, start), element("mark", text.slice(start, end)));
    at = end;
  }
  const origin = element(url ? "a" : "span", title);
  if (url) Object.assign(origin, { href: url, rel: "noopener noreferrer", target: "_blank" });
  paragraph.append(text.slice(at), " ", element("small", origin, ` · ${data.rules[rule]}`));
  return paragraph;
}

function tableRow(data, [name, remark, probability, mentions, quotes, reasons]) {
  const [first, ...rest] = quotes.map((quote) => quotation(data, quote));
  const weights = reasons.map(([text, weight]) =>
    element("p", element("small", `${weight < 0 ? "" : "+"}${weight.toFixed(2)} ${data.rules[text]}`)));
  const evidence = element("td", first ?? "");
  if (rest.length + weights.length) {
    evidence.append(element("details", element("summary", "More evidence"), ...rest, ...weights));
  }
  return element(
    "tr",
    element("td", name, element("p", element("small", remark))),
    element("td", probability === null ? "not yet" : probability.toFixed(3)),
    element("td", mentions.toLocaleString("en")),
    evidence,
  );
}

// A section's data is parsed when it is first shown, and only a page of rows is ever drawn.
function activate(section) {
  const find = (selector) => section.querySelector(selector);
  const data = JSON.parse(find("script").textContent);
  const names = data.facts.map(([name, remark]) => fold(`${name} ${remark}`));
  let sentences, matches;

  function more() {
    const body = find("tbody");
    const next = matches.slice(body.rows.length, body.rows.length + PAGE_ROWS);
    body.append(...next.map((fact) => tableRow(data, fact)));
    find("button").hidden = body.rows.length === matches.length;
  }

  function filter() {
    const query = fold(find("[type=search]").value.trim());
    const least = Number(find("[type=number]").value);
    const deep = find("[type=checkbox]").checked;
    if (deep) sentences ??= data.sentences.map(fold);
    matches = data.facts.filter(([, , probability, , quotes], i) =>
      (probability ?? 0) >= least &&
      (names[i].includes(query) || (deep && quotes.some(([s]) => sentences[s].includes(query)))));
    find("output").textContent =
      `${matches.length.toLocaleString("en")} of ${names.length.toLocaleString("en")}`;
    find("tbody").replaceChildren();
    more();
  }

  find(".filters").addEventListener("input", filter);
  find("button").addEventListener("click", more);
  filter();
}

function show() {
  const current = sections.find((section) => `#${section.id}` === location.hash) ?? sections[0];
  document.querySelectorAll("nav a").forEach((tab, i) => {
    sections[i].hidden = sections[i] !== current;
    tab.ariaCurrent = sections[i] === current ? "page" : null;
  });
  if (current && !opened.has(current)) activate(current);
  opened.add(current);
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
