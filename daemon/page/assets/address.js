// The view is in the address: "#results?focus=City&q=lodz".

function here() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

function address({ view, ...rest }) {
  const query = new URLSearchParams(
    Object.entries(rest).filter(([, value]) => value || value === 0),
  );
  return `#${view}${query.size ? "?" : ""}${query}`;
}

/** Change parts of the view. With `replace`, as while typing, Back skips the step. */
function change(parts, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address({ ...here(), ...parts }));
  dispatchEvent(new Event("hashchange"));
}
