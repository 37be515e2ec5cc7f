"""The manual's commands and SQL run, and it leaves out no command, option, view or log event."""

import ast
import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from daemon.cli import main
from tests.conftest import ROOT, Project

PAGES = {p.name: p.read_text("utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
TABLE = "mkdir deals"  # where the tutorial's second part begins


def blocks(language, *names):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.MULTILINE | re.DOTALL)
    return [block for name in names or sorted(PAGES) for block in pattern.findall(PAGES[name])]


def follow(project, name, since="", until=""):
    """Run a page's `sh` blocks. Those marked `console` need a terminal, a network or root."""
    shell = f'knowitall-daemon() {{ {shlex.quote(sys.executable)} -m daemon "$@"; }}\n'
    script = "".join(blocks("sh", name))
    script = script[script.index(since) : script.index(until) if until else None]
    done = subprocess.run(
        ["bash", "-e", "-c", shell + script],
        cwd=project.folder,
        env=project.env,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[-1000:]
    return done.stdout


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("docs"))
    follow(project, "commands.md")
    return project


def test_the_tutorial_gives_its_list(project):
    assert "Roquefort" in follow(project, "tutorial.md", until=TABLE)
    exported = (project.folder / "cheeses.csv").read_text("utf-8")
    assert "Cheese,Manchego," in exported
    assert not project.instances("Cheese", 0.9) & {"Sauternes", "Rioja", "March", "Soft"}
    pytest.importorskip("spacy")
    [code] = blocks("python", "tutorial.md")
    assert (
        subprocess.check_output([sys.executable, "-c", code], cwd=project.folder)
        == b"(Pecorino,)\n"
    )


def test_the_tutorial_gives_its_table(project):
    pytest.importorskip("tests.test_events")  # which skips without the parser's model
    follow(project, "tutorial.md", since=TABLE)
    lines = (project.folder / "deals/acquisitions.csv").read_text("utf-8-sig").splitlines()
    [shown] = blocks("csv", "tutorial.md")
    assert {tuple(line.split(",")[:4]) for line in lines} == {
        tuple(line.split(",")) for line in shown.splitlines()
    }


def test_the_sample_is_named_without_its_installed_path(sample):
    assert ("sample/trams.md",) in sample.sql("SELECT document FROM evidence")


def test_every_query_runs(sample):
    results = [
        sample.sql(query)
        for block in blocks("sql")
        for query in block.split(";\n")
        if query.strip()
    ]
    assert sum(map(bool, results)) >= 6


def test_the_views_have_the_documented_columns(sample):
    views = re.findall(r"^\| `(\w+)` \| an? [^|]*\| (`.*) \|$", PAGES["sql.md"], re.MULTILINE)
    assert len(views) == 9
    for view, columns in views:
        actual = sample.sql("SELECT name FROM pragma_table_info(?)", view)
        assert set(re.findall(r"\w+", columns)) == {name for (name,) in actual}, view


def leaves():
    for name, command in main.commands.items():
        inner = getattr(command, "commands", None)
        yield from ((f"{name} {k}", v) for k, v in inner.items()) if inner else [(name, command)]


def test_every_command_and_option_is_documented():
    for name, command in leaves():
        [row] = re.findall(rf"^\| `{name}[ `].*", PAGES["commands.md"], re.MULTILINE)
        options = {p.opts[0] for p in command.params if isinstance(p, click.Option)}
        assert set(re.findall(r"--[\w-]+", row.split(" | ")[0])) == options - {
            "--config",
            "--db",
        }, name


def test_every_command_line_in_the_manual_uses_real_options():
    known = dict(leaves())
    text = "".join(blocks("(?:sh|console|bash)")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|bin/)knowitall-daemon ([a-z][^|>#&\n]*)", text, re.MULTILINE):
        [command] = [c for name, c in known.items() if f"{line} ".startswith(f"{name} ")]
        options = {option for p in command.params for option in p.opts + p.secondary_opts}
        assert set(re.findall(r"(?<= )--[\w-]+", line)) <= options | {"--help"}, line


def test_every_log_event_is_documented():
    events = {
        node.args[0].value
        for package in ("daemon", "workers")
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and re.fullmatch(r"log\.(info|warning|error|exception)", ast.unparse(node.func))
        and isinstance(node.args[0], ast.Constant)
    }
    manual = "".join(PAGES.values())
    assert "fact believed" in events
    assert not {event for event in events if f"`{event}`" not in manual}


def test_links_between_pages_lead_somewhere():
    for name, text in PAGES.items():
        folder = ROOT if name == "README.md" else ROOT / "docs"
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text):
            assert (folder / target).exists(), f"{name}: {target}"


def test_every_page_is_linked_from_another():
    for name in PAGES.keys() - {"README.md"}:
        assert any(re.search(rf"[(/]{name}[)#]", PAGES[other]) for other in PAGES.keys() - {name})


def test_every_path_in_the_architecture_exists():
    paths = re.findall(r"`((?:daemon|workers|storage|tests)/[\w./]*)`", PAGES["architecture.md"])
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(project):
    unit = (ROOT / "docs/knowitall.service").read_text()
    path = project.write("a.service", re.sub(r"(?<==)/\S*bin/\S+", sys.executable, unit))
    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (done.returncode, "a.service" in done.stderr) == (0, False), done.stderr


@pytest.mark.skipif(not shutil.which("logrotate"), reason="logrotate is not installed")
def test_the_daemon_writes_a_new_log_after_logrotate(project):
    log = project.folder / "knowitall.log"
    rule = (ROOT / "docs/knowitall.logrotate").read_text().replace("su knowitall knowitall", "")
    path = project.write("rule", rule.replace("/var/lib/knowitall/knowitall.log", str(log)))
    path.chmod(0o644)
    project.start("--class", "City")
    project.wait_for(lambda: "daemon started" in log.read_text())
    subprocess.run(["logrotate", "--force", "--state", project.folder / "state", path], check=True)
    project.run("stop")
    assert "daemon started" in log.with_suffix(".log.1").read_text()
    assert "daemon stopped" in log.read_text()
