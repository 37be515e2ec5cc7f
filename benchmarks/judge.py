"""What a simulated judge adds on the annotated collections, and the tokens that it is sent.

    python -m benchmarks.judge SHARED [SET…] [--fits WORK] [--questions 500] [--relations]

The judge is a loopback server that answers from the key, wrongly as often as `--wrong` says; at 0.5
it answers at random. It proposes nothing. `--fits` is as in `benchmarks.members`. Tokens are those
of SmolLM2's tokenizer, in the messages; `with schema` adds the schema of each reply, which hosted
services count too. Both are shares of the corpus's tokens.
"""

import argparse
import json
import lzma
import os
import random
import shutil
import subprocess
import tempfile
import threading
import tomllib
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import product
from pathlib import Path
from statistics import mean

import tokenizers
from huggingface_hub import hf_hub_download

from benchmarks import loopback
from benchmarks.fit import corpora, keys
from daemon.terminal import print_json, print_table

FIGURES = ("F1", "best", "P(bel)", "R(bel)", "ECE")
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def truths(folder, focus):
    """The right names and pairs, by the labels that a prompt begins with."""
    found = {tuple(k.labels): {(name,) for name in k.members} for k in keys.annotated(folder)}
    relations = json.loads(lzma.decompress((folder / "key.json.xz").read_bytes()))["relations"]
    for name, spec in focus.get("relations", {}).items():
        key, classes = relations[name], (focus["classes"][spec[s]] for s in ("subject", "object"))
        pairs = {tuple(map(keys.plain, two)) for pair in key["pairs"] for two in product(*pair)}
        told = (*spec["labels"], *(one["labels"][0] for one in classes))
        found[told] = pairs | {pair[::-1] for pair in pairs if key["symmetric"]}
    return found


def answer(system, user, right, wrong):
    """The reply to a prompt. Whether an answer is wrong depends on its question alone."""
    if not user.startswith("{"):
        return {"labels": [], "examples": []}
    told, said = tuple(system.partition("\nFor each")[0].split('"')[1::2]), {}
    for number, item in json.loads(user).items():
        names = tuple(keys.plain(name) for field, name in item.items() if field != "text")
        errs = random.Random(repr((told, names))).random() < wrong
        said[number] = "yes" if (names in right[told]) != errs else "no"
    return said


@contextmanager
def judging(right, wrong, count):
    """Serve a judge. Yields its address, and the tokens that it has been sent."""
    sent = Counter()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            texts = [message["content"] for message in body["messages"]]
            schema = json.dumps(body["response_format"]["json_schema"], separators=(",", ":"))
            sent.update({"tokens": count(texts), "with schema": count([*texts, schema])})
            message = {"role": "assistant", "content": json.dumps(answer(*texts, right, wrong))}
            reply = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            self.wfile.write(loopback.reply(reply.encode(), connection="close"))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", sent
        server.shutdown()


def finish(work, folder, focus, judge=None):
    """Run the daemon until it is idle, and leave the folder as the keys' tool expects it."""
    tables = [(f"[{kind}.{name}]", spec) for kind in focus for name, spec in focus[kind].items()]
    tables += [("[[sources]]", judge)] * bool(judge)
    work.mkdir(parents=True, exist_ok=True)
    (work / "config.toml").write_text("".join(f"{h}\n{loopback.table(t)}" for h, t in tables))
    run = loopback.daemon(work, "start", "--until-idle", "--corpus", folder / "corpus.jsonl.xz")
    if run.wait() or any(event["level"] != "info" for event in loopback.events(work)):
        raise SystemExit(f"The run in {work} did not go well: see its log, with --keep.")
    (work / "seconds").write_text("0")


def scored(args, name, work):
    """What the answer keys' own tool says of a finished run."""
    kind = "relations" if args.relations else "classes"
    command = [args.shared / "tools/score-sets", name, "--work", work, "--kind", kind, "--json"]
    figures = json.loads(subprocess.check_output(command))[name]
    return {figure: figures[figure] for figure in FIGURES}


def measure(args, name, work, count):
    """A collection's rows: without a judge, and with each."""
    folder = args.shared.resolve() / "data" / "sets" / name
    given = tomllib.loads((folder / "focus.toml").read_text("utf-8"))
    focus = {kind: given.get(kind) for kind in ("classes", "relations")[: 1 + args.relations]}
    if not all(focus.values()):
        return
    if args.fits:
        os.environ["KNOWITALL_FIT"] = str(args.fits.resolve() / keys.DOMAIN_OF[name])
    size = count([record["text"] for record in corpora.records(folder / "corpus.jsonl.xz")])
    alone = work / "none" / f"{name}-0"
    finish(alone, folder, focus)
    yield {"set": name, "wrong": None} | scored(args, name, alone.parent)
    for wrong in args.wrong:
        copy = work / str(wrong) / alone.name
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(alone, copy)
        with judging(truths(folder, focus), wrong, count) as (url, sent):
            judge = {"kind": "judge", "url": url, "model": "simulated", "requests_per_second": 1000}
            judge |= {"questions": args.questions} | ({"batch": args.batch} if args.batch else {})
            finish(copy, folder, focus, judge)
        shares = {what: tokens / size for what, tokens in sent.items()}
        yield {"set": name, "wrong": wrong} | scored(args, name, copy.parent) | shares


def means(rows):
    for wrong in dict.fromkeys(row["wrong"] for row in rows):
        alike = [row for row in rows if row["wrong"] == wrong]
        known = {f: [row[f] for row in alike if row[f] is not None] for f in FIGURES}
        yield {"set": "mean", "wrong": wrong} | {f: mean(v) for f, v in known.items() if v}


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("shared", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", default=list(keys.DOMAIN_OF))
    parser.add_argument("--fits", type=Path, metavar="WORK")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--batch", type=int)
    parser.add_argument("--wrong", type=float, nargs="+", default=[0.1, 0.5], metavar="SHARE")
    parser.add_argument(
        "--relations", action="store_true", help="ask about relations too, and score them"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the databases")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    tokenizer = tokenizers.Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json"))
    tokenizer = tokenizer.compile()

    def count(texts):
        return sum(len(encoding.ids) for encoding in tokenizer.encode_batch(texts))

    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        rows = [row for name in args.sets for row in measure(args, name, work, count)]
    columns = ("set", "wrong", *FIGURES, "tokens", "with schema")
    table = [{column: row.get(column) for column in columns} for row in [*rows, *means(rows)]]
    (print_json if args.json else print_table)(table)


if __name__ == "__main__":
    main()
