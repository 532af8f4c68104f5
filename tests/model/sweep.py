"""Weakens each fence and ordering in turn, and requires some model to fail. See README.md."""

import argparse
import collections
import concurrent.futures
import pathlib
import re
import resource
import subprocess
import sys
from typing import Iterator, NamedTuple, Optional

# Each ordering's next weaker one. A full fence keeps its acquire and its release.
WEAKER = {"acquire": "relaxed", "release": "relaxed", "light": "relaxed", "full": "both",
          "heavy": "full"}
# Searches are measured in atomic steps, so that a verdict does not depend on the machine.
# The model that caught the mutant last time gets this many, before any other is tried.
STEPS_OF_LAST_CATCHER = 30_000_000
# Each round gives its steps to so many models. Most mutants are caught in the first.
ROUNDS = ((600_000, 6), (6_000_000, 24), (30_000_000, 100))
# A mutant with a proof gets a short search, in case the proof has gone out of date.
ROUNDS_IF_PROVED = ((2_000_000, 12),)
# What it costs to begin and end a run, in steps.
STEPS_OF_EMPTY_RUN = 50
SURVEY_RUNS = 200
SURVIVORS = pathlib.Path(__file__).with_name("survivors.md")
CATCHES = pathlib.Path(__file__).with_name("catches.tsv")


class Site(NamedTuple):
    number: int
    executions: int
    order: str
    file: str
    line: int
    function: str
    text: str


class Model(NamedTuple):
    name: str
    sites: list[Site]
    steps_per_run: float


class Mutant(NamedTuple):
    name: str  # free of line numbers, so that a proof outlives an edit
    place: str
    order: str
    sites: set[int]


class Catch(NamedTuple):
    model: str
    seed: int
    fault: str = ""


class Trial(NamedTuple):
    model: str
    first_seed: int
    runs: int


def run(program: str, *arguments: object) -> tuple[str, bool]:
    """The checker's output, and whether every run passed."""
    done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True,
                          timeout=600, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(done.args)}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout, done.returncode == 0


def survey(program: str, model: str) -> Model:
    """Counts how often the unchanged model executes each site."""
    output, passed = run(program, "--sites", "--runs", SURVEY_RUNS, model)
    if not passed:
        sys.exit(f"{output}{model} fails with nothing weakened")
    rows = (line.split("\t") for line in output.splitlines()[1:])
    # A compiler cache may make paths relative to the build folder.
    sites = [Site(int(number), int(executions), order, file.lstrip("./"), int(line), function, text)
             for number, executions, order, file, line, function, text in rows]
    steps = sum(site.executions for site in sites)
    return Model(model, sites, STEPS_OF_EMPTY_RUN + steps / SURVEY_RUNS)


def make_mutants(sites: list[Site], left_out: set[str]) -> list[Mutant]:
    """One for each ordering in the source, and two for all the read-modify-writes of a folder."""
    mutants: dict[str, Mutant] = {}
    lines: dict[str, set[int]] = collections.defaultdict(set)
    for site in sorted(sites, key=lambda site: (site.file, site.line)):
        if not site.file.startswith("src/") or site.order == "relaxed":
            continue
        file = site.file.removeprefix("src/")
        if site.order == "both":
            folder = file.partition("/")[0]
            changes = [(f"swaps of {folder} without acquire", folder, "release"),
                       (f"swaps of {folder} without release", folder, "acquire")]
        else:
            name = f"{file} {site.function} {site.text}"
            lines[name].add(site.line)
            if len(lines[name]) > 1:
                name += f" #{len(lines[name])}"
            changes = [(name, f"{file}:{site.line}", WEAKER[site.order])]
        for name, place, order in changes:
            mutants.setdefault(name, Mutant(name, place, order, set())).sites.add(site.number)
    return [mutant for name, mutant in mutants.items() if not name.startswith(tuple(left_out))]


def rank(models: list[Model], mutant: Mutant) -> list[Model]:
    """The models that execute the mutant, by the share of their steps that it makes up."""
    def share(model: Model) -> float:
        return sum(model.sites[number].executions for number in mutant.sites) / model.steps_per_run

    return sorted(filter(share, models), key=share, reverse=True)


def plan_trials(models: list[Model], ranked: list[Model], rounds: tuple[tuple[int, int], ...],
                last: Optional[Catch]) -> Iterator[Trial]:
    """What to run, the most promising first. No seed of a model's search comes twice."""
    next_seed: dict[str, int] = collections.defaultdict(lambda: 1)

    def go_on(model: Model, steps: float) -> Trial:
        trial = Trial(model.name, next_seed[model.name], 1 + int(steps / model.steps_per_run))
        next_seed[model.name] += trial.runs
        return trial

    for model in models:
        if last and model.name == last.model:
            yield Trial(last.model, last.seed, 1)
            yield go_on(model, STEPS_OF_LAST_CATCHER)
    for steps, most_models in rounds:
        # The first gets about twice as many steps as the fifth, and five times the seventeenth.
        weights = [1 / (place + 4) for place in range(min(most_models, len(ranked)))]
        for model, weight in zip(ranked, weights):
            yield go_on(model, steps * weight / sum(weights))


def hunt(program: str, mutant: Mutant, trials: Iterator[Trial]) -> Optional[Catch]:
    """The first catch, or None if the mutant survives."""
    weakenings = [f"--weaken={number}:{mutant.order}" for number in mutant.sites]
    for model, first_seed, runs in trials:
        output, passed = run(program, *weakenings, "--seed", first_seed, "--runs", runs, model)
        if passed:
            continue
        fault, seed = re.findall(r"FAILED: (.*)\n.*--seed (\d+)", output)[0]
        # Some state of the process outlives a run, so the control repeats the earlier seeds too.
        if not run(program, "--seed", first_seed, "--runs", int(seed) - first_seed + 1, model)[1]:
            sys.exit(f"{model} fails by seed {seed} with nothing weakened")
        return Catch(model, int(seed), fault)
    return None


def read_list(title: str) -> set[str]:
    """The items under one heading of survivors.md."""
    sections = dict(re.findall(r"^## (.+)\n((?:(?!## ).*\n)*)", SURVIVORS.read_text(), re.M))
    return set(re.findall(r"^- `(.+)`$", sections[title], re.M))


def read_catches() -> dict[str, Catch]:
    rows = (line.split("\t") for line in CATCHES.read_text().splitlines())
    return {name: Catch(model, int(seed)) for name, model, seed in rows}


def write_catches(catches: dict[str, Catch], mutants: list[Mutant]) -> None:
    names = sorted(catches.keys() & {mutant.name for mutant in mutants})
    CATCHES.write_text("".join(f"{name}\t{catches[name].model}\t{catches[name].seed}\n"
                               for name in names))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--record", action="store_true", help=f"update {CATCHES.name}")
    parser.add_argument("program", help="model-check")
    parser.add_argument("prefixes", nargs="*", help="of mutants' names, such as sched/deque")
    return parser.parse_intermixed_args()


def main() -> bool:
    options = parse_options()
    program = options.program
    proved, catches = read_list("Proofs"), read_catches()
    tally: collections.Counter[str] = collections.Counter()

    with concurrent.futures.ThreadPoolExecutor(options.jobs) as threads:
        names = run(program, "--list")[0].split()[::2]
        models = list(threads.map(lambda name: survey(program, name), names))
        everything = make_mutants(models[0].sites, read_list("Not swept"))
        mutants = [mutant for mutant in everything
                   if mutant.name.startswith(tuple(options.prefixes or [""]))]
        if not mutants:
            sys.exit("no mutant has such a name")

        def judge(mutant: Mutant) -> tuple[str, Optional[Catch]]:
            ranked, has_proof = rank(models, mutant), mutant.name in proved
            rounds = ROUNDS_IF_PROVED if has_proof else ROUNDS
            trials = plan_trials(models, ranked, rounds, catches.get(mutant.name))
            catch = hunt(program, mutant, trials)
            if catch:
                return "MISLISTED" if has_proof else "caught", catch
            return "proved" if has_proof else "SURVIVED" if ranked else "UNREACHED", None

        for mutant, (verdict, catch) in zip(mutants, threads.map(judge, mutants)):
            tally[verdict] += 1
            how = f"  {catch.model}, seed {catch.seed}: {catch.fault}" if catch else ""
            print(f"{verdict:11} {mutant.name}  [{mutant.place}]{how}", flush=True)
            catches.pop(mutant.name, None)
            if catch:
                catches[mutant.name] = catch
            if options.record:
                write_catches(catches, everything)

    for name in sorted(proved - {mutant.name for mutant in everything}):
        tally["NO SUCH STEP"] += 1
        print(f"NO SUCH STEP {name}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{len(mutants)} mutants in {usage.ru_utime + usage.ru_stime:.0f} s of CPU time:",
          ", ".join(f"{count} {verdict}" for verdict, count in tally.items()))
    return any(verdict.isupper() for verdict in tally)


if __name__ == "__main__":
    sys.exit(main())
