"""Whatever was done to a project, it ends as a fresh run on its final state would."""

import random
import shutil

import pytest

from tests.conftest import Project

CITIES = "Graz Linz Wels Steyr Enns Tartu Porto Ghent".split()
CONFIG = '[[sources]]\nkind = "corpus"\npath = "docs"\n[classes.City]\n'
RESULTS = (
    "SELECT replace(name, ?, '') FROM documents ORDER BY 1",
    "SELECT instance, replace(document, ?, ''), sentence FROM evidence"
    " WHERE rule LIKE '%such as%' ORDER BY 1, 2, 3",
    "SELECT instance, replace(document, ?, ''), text_start FROM occurrences ORDER BY 1, 2, 3",
    "SELECT instance, round(probability, 3), mentions, verdict FROM facts WHERE ? != '' ORDER BY 1",
)


class History:
    def __init__(self, project, seed):
        self.project, self.draw, self.verdicts = project, random.Random(seed), {}
        project.write("config.toml", CONFIG)
        for _ in range(6):
            self.add()
        project.finish()

    def _text(self):
        return "We toured cities such as {} and {}.\n".format(*self.draw.sample(CITIES, 2))

    def _name(self):
        return f"docs/{self.draw.randrange(10**6)}.txt"

    def _file(self):
        return self.draw.choice(sorted(self.project.folder.glob("docs/*")))

    def add(self):
        self.project.write(self._name(), self._text())

    def edit(self):
        self._file().write_text(self._text())

    def copy(self):
        self.project.write(self._name(), self._file().read_text())

    def revise(self):
        self.project.write(self._name(), self._file().read_text() + self._text())

    def delete(self):
        self._file().unlink()

    def move(self):
        folder = self.project.folder
        self.project = Project(shutil.move(folder, folder.with_name(folder.name + "x")))

    def judge(self):
        name, command = self.draw.choice(CITIES), self.draw.choice(["accept", "reject"])
        self.project.run(command, "City", name, "--exact")
        self.verdicts[name] = command

    def purge(self):
        self.project.run("source", "remove", "docs", "--purge")

    def kill(self):
        log = self.project.folder / "knowitall.log"
        lines = log.read_text().count("\n") + self.draw.randint(1, 5)
        daemon = self.project.start("--until-idle")
        self.project.wait_for(
            lambda: log.read_text().count("\n") >= lines or daemon.poll() is not None
        )
        daemon.kill()
        daemon.wait()


@pytest.mark.parametrize("seed", [1])
def test_any_history_ends_as_a_fresh_run(tmp_path, seed):
    history = History(Project(tmp_path / "used"), seed)
    steps = "add edit copy revise delete delete move judge judge purge kill kill".split()
    history.draw.shuffle(steps)
    for number, step in enumerate(steps, 1):
        getattr(history, step)()
        if number % 4 == 0:
            history.project.finish()

    used, fresh = history.project, Project(tmp_path / "fresh")
    shutil.copytree(used.folder, fresh.folder, ignore=shutil.ignore_patterns("knowitall*"))
    fresh.run("focus", "add", "City")
    for name, command in history.verdicts.items():
        fresh.run(command, "City", name, "--exact")
    fresh.finish()
    for query in RESULTS:
        assert used.sql(query, str(used.folder)) == fresh.sql(query, str(fresh.folder)), query
    assert len(used.sql(RESULTS[1], "")) > 4
