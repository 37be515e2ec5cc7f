// Giving answers and taking them back. They are stored in order; those that pile up go together.

const DONE = {
  yes: ({ name }) => `Accepted ${name}.`,
  no: ({ name }) => `Rejected ${name}.`,
  withdraw: ({ name }) => `Withdrew the verdict on ${name}.`,
  add: ({ name, focus }) => `Added ${name} to ${focus}.`,
  same: ({ name, other }) => `${name} is the same as ${other}.`,
  bounds: ({ name, other }) => `${name} should be ${other}.`,
};
const NEW_NAME = ["add", "bounds"]; // replies that may name what no run has looked for
let undoable = [];
let storing = Promise.resolve();
let unfinished = 0; // requests, sent or waiting
let openBatch = null; // plain answers that wait for their turn, and that others may join
let answersGiven = 0;

const answersStored = () => storing;
addEventListener("beforeunload", (event) => unfinished && event.preventDefault());

function inTurn(work) {
  unfinished++;
  openBatch = null;
  const finished = () => unfinished--;
  storing = storing.then(work).finally(finished).then(refresh).catch(showFailure);
}

/** The server stores all of a batch or none. Each answer gets the ticket that takes it back. */
async function send(batch) {
  if (openBatch === batch) openBatch = null;
  const last = batch.at(-1);
  try {
    const tickets = await ask("answer", { focus: last.focus, answers: batch });
    batch.forEach((one, at) => (one.ticket = tickets[at]));
  } catch (error) {
    undoable = undoable.filter((one) => !batch.includes(one));
    batch.reverse().forEach((one) => one.undone?.());
    throw error;
  }
  const [said, undo] = [DONE[last.reply](last), button("Undo", undoLast)];
  if (NEW_NAME.includes(last.reply) && !site.running) {
    const find = button("Run now", () => steer("run").then(() => notify("Running…")));
    notify(`${said} The next run finds all its places.`, { action: [find, undo] });
  } else if (!last.asked) {
    notify(said, { action: undo });
  }
}

/** `reply` is a key of DONE. `undone` is called if the answer is taken back or cannot be stored. */
function answer(focus, { instance, name = instance, ...rest }) {
  const one = { focus, instance, name, ...rest };
  const plain = one.reply === "yes" || one.reply === "no";
  const apart = (other) => other.focus === focus && other.instance !== instance;
  answersGiven++;
  undoable.push(one);
  if (plain && openBatch?.every(apart)) {
    openBatch.push(one);
  } else {
    const batch = [one];
    inTurn(() => send(batch));
    if (plain) openBatch = batch;
  }
}

function undoLast() {
  const last = undoable.pop();
  if (!last) return notify("There is nothing to undo.");
  last.undone?.();
  inTurn(async () => {
    if (!last.ticket) return; // It was a skip, or was never stored.
    await ask("undo", { focus: last.focus, ticket: last.ticket });
    notify(`Took back the answer on ${last.name}.`);
  });
}
