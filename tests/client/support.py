from tests.tasks.support import ANALYSING, PLANNING, doing, replies, write


def make(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


def contents(folder):
    """None for a folder."""
    return {
        str(path.relative_to(folder)): path.read_bytes().decode(errors="replace")
        if path.is_file()
        else None
        for path in folder.rglob("*")
    }


def plans_two_files(model):
    tasks = [
        {"id": "T1", "task": "Write the first", "requirements": ["R1"]},
        {"id": "T2", "task": "Write the second \x1b[2J", "depends_on": ["T1"]},
    ]
    model.rules(
        replies(ANALYSING, requirements=[{"id": "R1", "text": "Two files"}]),
        replies(PLANNING, tasks=tasks),
        {"match": ">\nWrite the first\n</your_task>", **doing(write("one.txt", "1\n"))},
        {"match": "[2J\n</your_task>", **doing(write("two.txt", "2\n"))},
    )
