"""What the guard, and the snapshots around a command, add to each shell command of the agent's."""

import time
from functools import partial

from ambu.scripted import say
from tests.benchmarks.bench import medians, scratch_project
from tests.e2e.project import bash, write

COMMANDS = 40
PAIRS = 3


def per_command(project, *argv):
    """The difference between a long conversation and a short one, which leaves start-up out."""

    def conversation(length):
        steps = [bash(f"cd . && echo {number} | sh -c 'cat' > /dev/null") for number in range(length)]
        # An agent that changes nothing would be reminded, and hold the conversation twice.
        project.model.play([*steps, write("note.txt", str(time.time_ns())), say("Done.")])
        started = time.perf_counter()
        project.run(*argv, stdin="Carry on")
        assert len(project.model.requests) == length + 2
        return time.perf_counter() - started

    return (conversation(COMMANDS + 1) - conversation(1)) / COMMANDS


def main():
    with scratch_project() as project:
        # The plain run's own snapshots are off, so that they do not hide Ambu's.
        project.configure_opencode(snapshot=False)
        bare = partial(per_command, project, "opencode", "run", "--title", "plain", "--dir", project.root)
        guarded, plain = medians(partial(per_command, project, "agentctl", "run", "coder", "-"), bare, PAIRS)
        print(
            f"A command: {guarded * 1e3:.0f} ms guarded / {plain * 1e3:.0f} ms plain = {guarded / plain:.2f}x"
        )


if __name__ == "__main__":
    main()
