import subprocess

from tests.installing import checkout, environment, posix_only, shell, workflow_script
from tests.running import ROOT, grader, needs, results


def test_each_course_has_its_own_secret_and_nothing_is_replaced(tmp_path):
    for name in "ab":
        grader("init", tmp_path / name)
    secret = (tmp_path / "a/grader-secret.txt").read_text()
    assert secret != (tmp_path / "b/grader-secret.txt").read_text()
    assert "already there" in grader("init", tmp_path / "a", status=2).stderr
    assert (tmp_path / "a/grader-secret.txt").read_text() == secret


@posix_only
@needs("git")
def test_the_workflow_verifies_and_grades_in_a_scratch_repository(tmp_path):
    grader("init", tmp_path / "course")
    folder, path = checkout(tmp_path / "course"), environment(tmp_path / "runner")
    assert not (folder / "grader-secret.txt").exists()
    script = workflow_script(folder)
    assert "gh secret set" in shell(script, folder, 1, PATH=path, GRADER_SECRET="")
    assert "Homework 1 passes." in shell(script, folder, PATH=path, GITHUB_ACTIONS="true")
    assert results(folder / "reports/hw1")["model-solution"]["score"] == 10
    assert (folder / "reports/hw1.xml").exists()


@needs("actionlint")
def test_every_workflow_passes_actionlint(tmp_path):
    grader("init", tmp_path / "course")
    grader("kit", "coin-game", "--out", tmp_path / "kit")
    workflows = [*tmp_path.glob("*/.github/workflows/*"), *ROOT.glob(".github/workflows/*")]
    assert len(workflows) == 3
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
