// The buttons and the dialog that correct one result.

function verdictButtons(result, focus, { brief = false } = {}) {
  const one = (reply, verdict, sign, word) => {
    const pressed = result.verdict === verdict;
    const give = ({ target }) => {
      target.ariaPressed = !pressed; // at once, though a long list takes a second to follow
      const undone = () => (target.ariaPressed = pressed);
      const { instance, name } = result;
      answer(focus, { instance, name, reply: pressed ? "withdraw" : reply, undone });
    };
    return button(brief ? sign : `${sign} ${word}`, give, {
      kind: reply,
      "aria-pressed": String(pressed),
      "data-control": reply + result.id,
      "aria-label": `${word}: ${result.name}`,
      title: pressed ? "Withdraw this verdict" : word,
    });
  };
  return [one("yes", "accepted", "✓", "Right"), one("no", "rejected", "✗", "Wrong")];
}

const SUGGESTED = 8;

/** Ask for the other name of a "same" or a "bounds" answer. Gives nothing if it is cancelled. */
async function askOtherName(reply, focus, name, passage) {
  const { results } = await listingOf(focus);
  const same = reply === "same";
  const choices = h("datalist", { id: "choices" });
  const suggest = () => {
    const near = matching(results, other.value).filter((one) => one.name !== name);
    fill(choices, options(near.slice(0, SUGGESTED).map((one) => one.name)));
  };
  const other = h("input", {
    name: "other",
    required: true,
    autofocus: true,
    value: same ? "" : name,
    list: same && "choices",
    oninput: suggest,
  });
  const select = () => {
    if (!getSelection().isCollapsed) other.value = getSelection().toString().trim();
  };
  return new Promise((resolve) => {
    const onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue);
    };
    const dialog = h(
      "dialog",
      { onclose },
      form(
        (given) => dialog.close(given.other.trim()),
        h("h2", name),
        !same && passage && h("p", { onpointerup: select }, markedSentence(passage)),
        same
          ? field("is the same as", other)
          : field("The right name", other, "Select it above, or type it."),
        choices,
        h(
          "p.actions",
          h("button.primary", "Save"),
          button("Cancel", () => dialog.close()),
        ),
      ),
    );
    document.body.append(dialog);
    dialog.showModal();
    other.setSelectionRange(other.value.length, other.value.length);
  });
}

function answerButtons(result, focus, passage) {
  const rename = (reply, label) =>
    button(
      label,
      async () => {
        const other = await askOtherName(reply, focus, result.name, passage);
        if (other) answer(focus, { instance: result.instance, reply, other });
      },
      { "data-control": reply },
    );
  return h(
    "p.actions",
    verdictButtons(result, focus),
    heading(focus).kind === "class" && [rename("same", "Same as…"), rename("bounds", "Fix name…")],
  );
}
