// Answering the questions that would teach most, a screenful at a time.

const REPLIES = { yes: ["Yes", "y"], no: ["No", "n"], skip: ["Skip", "s"] };
const RENAMINGS = { same: ["Same as…", "a"], bounds: ["Fix name…", "b"] };
const PROMPTS = {
  class: (focus) => `Which of these belong to ${focus}?`,
  relation: (focus) => `For which of these pairs does ${focus} hold?`,
  event: (focus) => `Which of these wordings report ${focus}?`,
};
const MOVED_SHOWN = 3;

const stored = ({ reply }) => reply && reply !== "skip";

function qualityLine({ answers, likely, precision, recall, recent, gained, lost, enough }) {
  const figure = (value, label, title) =>
    h("span", { title }, h("strong", value), h("small", label));
  const some = (names) =>
    `${number(names.length)}${names.length ? ` (${names.slice(0, MOVED_SHOWN).join(", ")})` : ""}`;
  return [
    figure(number(likely), "likely results"),
    precision !== null && [
      figure(
        percent(precision),
        "estimated precision",
        "The share of the likely results that are right",
      ),
      figure(
        percent(recall),
        "estimated recall, among the names found",
        "The share of all right candidates that are likely",
      ),
    ],
    figure(number(answers), answers === 1 ? "answer" : "answers"),
    h(
      "small.moved",
      recent > 0 &&
        `The last ${counted(recent, "answer")} added ${some(gained)} and removed ${some(lost)}. `,
      enough && h("b", "More answers would add little."),
    ),
  ];
}

function reviewView({ focus }) {
  const quality = h("div.quality");
  const list = h("ol.questions");
  const skipped = new Set();
  const next = button(["Next questions ", h("kbd", "Enter")], load, { kind: "primary" });
  const latest = onlyLatest();
  const latestQuality = onlyLatest();
  const replies = { ...REPLIES, ...(heading(focus).kind === "class" && RENAMINGS) };
  let questions = [];
  let at = 0;
  let version = null;

  function card(question, place) {
    const choice = ([reply, [label]]) =>
      button(label, () => give(place, reply), {
        kind: reply,
        "aria-pressed": String(question.reply === reply),
        "data-control": reply + place,
      });
    const name = h("h2", question.instance, question.other && ` → ${question.other}`);
    const quoted = question.passages.map((passage) => quotation(passage, focus, { brief: true }));
    return h(
      question.reply ? "li.answered" : "li",
      { "aria-current": place === at && "true", tabindex: -1, "data-control": place },
      h("div", name, meter(question)),
      h("div", quoted.length ? quoted : question.sentence),
      h("div.actions", Object.entries(replies).map(choice)),
    );
  }

  /** One past the last question is the button for the next ones. */
  function moveTo(place) {
    at = Math.max(0, Math.min(place, questions.length));
    fill(
      list,
      questions.length ? questions.map(card) : h("p.quiet", "There is nothing to review."),
    );
    (list.children[at] ?? next).focus({ preventScroll: true });
    (list.children[at] ?? next).scrollIntoView({ block: "nearest" });
  }

  async function give(place, reply) {
    const screen = questions;
    const question = questions[place];
    if (!question || !replies[reply]) return;
    const { instance, reply: before, other: otherBefore } = question;
    const other =
      RENAMINGS[reply] && (await askOtherName(reply, focus, instance, question.passages[0]));
    if (other === "") return;
    function undone() {
      Object.assign(question, { reply: before, other: otherBefore });
      questions = screen; // It may have been on the screenful before.
      moveTo(place);
    }
    if (reply !== "skip") answer(focus, { instance, reply, other, asked: true, undone });
    else if (stored(question)) answer(focus, { instance, reply: "withdraw", asked: true, undone });
    else undoable.push({ undone });
    Object.assign(question, { reply, other });
    moveTo(place + 1);
  }

  async function load() {
    if (next.disabled) return;
    next.disabled = true;
    questions.forEach((question) => stored(question) || skipped.add(question.instance));
    questions = [];
    await answersStored();
    const found = await latest(
      ask("questions", { focus, skipped: [...skipped] }).finally(() => (next.disabled = false)),
    );
    questions = found.questions.map((one) => ({
      ...one,
      passages: passagesOf(found.cited, one.id),
    }));
    scrollTo(0, 0);
    moveTo(0);
  }

  async function update() {
    if (version === heading(focus).version) return;
    version = heading(focus).version;
    if (!questions.length) load();
    const progress = await latestQuality(ask("quality", { focus }));
    fill(quality, progress && qualityLine(progress)).hidden = !progress;
  }

  const keys = { j: () => moveTo(at + 1), k: () => moveTo(at - 1), Enter: load };
  Object.assign(keys, { ArrowDown: keys.j, ArrowUp: keys.k });
  for (const [reply, [, key]] of Object.entries(replies)) keys[key] = () => give(at, reply);
  const help = Object.fromEntries(
    Object.values(replies).map(([label, key]) => [key, label.toLowerCase()]),
  );
  const prompt = h(
    "header",
    h("h2", PROMPTS[heading(focus).kind](focus)),
    keyHelp({ ...help, u: "undo", "↑ ↓": "move" }),
  );
  const foot = h("p.actions", next, button("Undo the last answer", undoLast));
  return { node: h("div.review", quality, prompt, list, foot), update, keys };
}
