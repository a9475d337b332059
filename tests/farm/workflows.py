"""Lints the action and the workflows, and runs the action's last script on a plan with awkward names.

usage: workflows.py POLYKILN EMPTY_FOLDER
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

repository = Path(__file__).parents[2]
program, folder = map(Path, sys.argv[1:])
action = yaml.safe_load((repository / "action.yml").read_text())

# A job runs in a merge request's pipeline only if the workflow has a rule for that.
gitlab = yaml.safe_load((repository / "docs/workflows/gitlab-ci.yml").read_text())
merge_request = {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
assert gitlab["workflow"]["rules"][0] == merge_request and gitlab["before-and-after"]["rules"] == [merge_request]

for file in repository.glob("docs/workflows/*.yml"):
    jobs = yaml.safe_load(file.read_text()).get("jobs", {})
    for step in (step for job in jobs.values() for step in job["steps"]):
        assert not step.get("uses", "").startswith("actions/checkout") or step["with"]["lfs"], file

# A user's repository, with the action where the workflows expect it.
subprocess.run(["git", "init", "--quiet", folder], check=True)
workflows = folder / ".github/workflows"
shutil.copytree(repository / "docs/workflows", workflows, ignore=shutil.ignore_patterns("gitlab*"))
for file in repository.glob(".github/workflows/*.yml"):
    shutil.copy(file, workflows / f"own-{file.name}")
for action_folder in ("tools/polykiln", "after/tools/polykiln"):
    (folder / action_folder).mkdir(parents=True)
    shutil.copy(repository / "action.yml", folder / action_folder)
# actionlint checks an action's inputs, but it checks steps only in workflows.
inputs = {name: {"type": "string", **fields} for name, fields in action["inputs"].items()}
job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
(workflows / "steps.yml").write_text(yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}))
subprocess.run(["actionlint"], cwd=folder, check=True)

home = folder / "it's $(a) `mod`"
home.mkdir()
(home / "a.b3d").write_text("[MeshBuilder]\nCube 1")
(home / "polykiln.toml").write_text("[[job]]\ninputs = 'a.b3d'")
variables = {
    "COMMAND": "run",
    "PLAN": home.name,
    "OUT": "o ut",
    "SHARD": "1/1",
    "ARGUMENTS": "--html=a page.html\n-q\n",
}
variables |= {"RUNNER_TEMP": str(folder), "PATH": f"{program.parent}:{os.environ['PATH']}"}
subprocess.run(["bash", "-eo", "pipefail", "-c", job["steps"][-1]["run"]], cwd=folder, env=variables, check=True)
assert all((folder / name).exists() for name in ("o ut/thumb/a.b3d.png", "a page.html", "polykiln-cache/v1"))
print("all is well")
