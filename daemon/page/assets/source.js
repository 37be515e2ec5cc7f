// Where results come from: the server, or the blocks of JSON in a report. Both answer `ask`.

const LIVE = !document.getElementById("contents");
const TOKEN = new URLSearchParams(location.search).get("token");
const DOCUMENTS_AT_ONCE = 100;
const OPENING = 200; // characters of a document in the list

/** What `contents` last said: the title, the number of documents, and each focus. */
const site = { focus: [] };
const heading = (name) => site.focus.find((one) => one.name === name);

async function askServer(what, given = {}) {
  const headers = { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" };
  const reply = await fetch(`api/${what}`, {
    method: "POST",
    headers,
    body: JSON.stringify(given),
  }).catch(() =>
    Promise.reject(new Error("The server does not answer. Is `review --web` running?")),
  );
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

function remembering(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

const block = remembering((name) => {
  const found = document.getElementById(name);
  if (!found) throw new Error("This report does not hold that.");
  return JSON.parse(found.textContent);
});
const foldedSentence = remembering(fold);

function citedIn(focus, ids, choose = (passages) => passages) {
  const { passages, origins } = block(`cited/${focus}`);
  return {
    passages: Object.fromEntries(ids.map((id) => [id, choose(passages[id] ?? [])])),
    origins,
  };
}

function holding(query) {
  const wanted = fold(query);
  return ([, , sentence]) => foldedSentence(sentence).includes(wanted);
}

const FROM_REPORT = {
  contents: () => block("contents"),
  listing: ({ focus }) => block(`listing/${focus}`),
  workings: ({ focus }) => block(`workings/${focus}`),
  document: ({ id }) => block(`document/${id}`),
  examples: ({ focus, ids, query }) =>
    citedIn(focus, ids, (all) => [(query && all.find(holding(query))) || all[0]].filter(Boolean)),
  search({ focus, query }) {
    const [{ passages }, holds] = [block(`cited/${focus}`), holding(query)];
    return Object.keys(passages)
      .filter((id) => passages[id].some(holds))
      .map(Number);
  },
  result({ focus, id }) {
    const { weights, wordings } = block(`reasons/${focus}`);
    const reasons = (weights[id] ?? []).map(([at, weight]) => ({ text: wordings[at], weight }));
    return { reasons, evidence: citedIn(focus, [id]) };
  },
  documents({ query, skip }) {
    const wanted = fold(query);
    const found = block("documents").filter(([, name, title]) =>
      fold(`${title} ${name}`).includes(wanted),
    );
    const origins = found.slice(skip, skip + DOCUMENTS_AT_ONCE);
    const openings = origins.map(([id]) => block(`document/${id}`).text.slice(0, OPENING));
    return { total: found.length, origins, openings };
  },
};

const ask = LIVE ? askServer : async (what, given) => FROM_REPORT[what](given);

const listings = new Map();

/** All results of a focus. They are fetched again only when they have changed. */
function listingOf(focus) {
  const { version } = heading(focus);
  if (listings.get(focus)?.version !== version) {
    const promised = ask("listing", { focus }).then(unpacked);
    promised.catch(() => listings.delete(focus));
    listings.set(focus, { version, promised });
  }
  return listings.get(focus).promised;
}

function unpacked({ lines, ...listing }) {
  const results = lines.map(([id, cells, probability, mentions, aliases, verdict, status]) => {
    const name = cells.filter(Boolean).join(" / ");
    const instance = listing.named ? name : String(id); // what an answer calls it
    return { id, cells, name, instance, probability, mentions, aliases, verdict, status };
  });
  return { ...listing, results };
}
