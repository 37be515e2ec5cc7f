// Making elements. Text from documents only ever becomes text nodes, never markup.

/** `h("a.quiet", {href}, "text", child)`. Empty children and attributes are left out. */
function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) node.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...rest);
}

/** Replace a node's children. The keyboard stays on the control with the same `data-control`. */
function fill(node, ...children) {
  const held = node.contains(document.activeElement) && document.activeElement.dataset.control;
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  if (held)
    node.querySelector(`[data-control="${CSS.escape(held)}"]`)?.focus({ preventScroll: true });
  return node;
}

/** As `fill`, but what looks the same is left alone, so that a click or a selection in it lasts. */
function refill(node, ...children) {
  const fresh = fill(node.cloneNode(), children);
  return fresh.isEqualNode(node) ? node : fill(node, [...fresh.childNodes]);
}

const button = (label, onclick, { kind = "", ...attributes } = {}) =>
  h(`button.${kind}`, { type: "button", onclick, ...attributes }, label);

const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { onsubmit, autocomplete: "off" }, children);
}

const options = (names, chosen) =>
  names.map((name) => h("option", { selected: name === chosen }, name));

const keyHelp = (keys) =>
  h(
    "p.keys",
    Object.entries(keys).map(([key, does]) => h("span", h("kbd", key), ` ${does}`)),
  );

const NOTICE_SECONDS = 8;
let noticeTimer;

/** A line at the foot of the window. A failure stays until it is closed or replaced. */
function notify(message, { action, failed = false } = {}) {
  const notice = document.getElementById("notice");
  const close = () => fill(notice);
  clearTimeout(noticeTimer);
  if (!failed) noticeTimer = setTimeout(close, NOTICE_SECONDS * 1000);
  const closer = button("×", close, { "aria-label": "Close" });
  fill(notice, h(failed ? "div.failed" : "div", h("span", message), action, closer));
}

const OVERTAKEN = Symbol("overtaken");

function showFailure(error) {
  if (error !== OVERTAKEN) notify(error.message, { failed: true });
}

/** Wraps slow questions, so that whoever asked one gives up once a newer one is asked. */
function onlyLatest() {
  let turn = 0;
  return async (question) => {
    const mine = ++turn;
    const answer = await question;
    if (mine !== turn) throw OVERTAKEN;
    return answer;
  };
}
