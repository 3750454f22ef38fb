from ambu.guard.guard import Guard

SECRET = "q7Rw2xK9mZ4pL8vB"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def guard(root, *approved, writable=True, **more):
    return Guard(root, approved=frozenset(approved), writable=writable, **more)


def refused(guard, tool="bash", **args):
    refusal = guard.review(tool, args)
    return refusal and refusal.capability
