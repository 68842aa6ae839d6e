"""What `agentkit doctor` says about the task agent."""

import shutil
import subprocess
import sys
from collections.abc import Iterator

from django.conf import settings

from chat.checkups import Finding
from experts.tasks.opening import is_recent
from experts.tasks.project.dependencies import missing_checkers


def findings() -> Iterator[Finding]:
    version = shutil.which("git") and subprocess.check_output(["git", "version"], text=True).strip()
    if not (version and is_recent(version)):
        yield Finding("Tasks", "warning", "They cannot run.", "Install git 2.38 or later.")
    elif (missing := missing_checkers()) and not settings.TASK_NETWORK:
        text = f"Checks with {', '.join(missing)} cannot run, so Python work stays unverified."
        fix = f"Set AGENTKIT_TASK_NETWORK=1, or run: {sys.executable} -m pip install"
        yield Finding("Tasks", "warning", text, f"{fix} {' '.join(missing)}")
    else:
        yield Finding("Tasks", "ok", version)
