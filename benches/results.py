"""The times of one comparison, and their ratios."""

from dataclasses import dataclass
from statistics import geometric_mean

TITLES = {
    "warplift": "Warplift",
    "interpreter": "Warplift's interpreter",
    "intel": "Intel OpenCL",
    "pocl": "PoCL",
    "native": "AVX2 C",
    "oclgrind": "Oclgrind",
}
BASELINES = ("intel", "pocl")

Times = dict[str, float]


def ratios(times: Times) -> Times:
    """Each time as a multiple of the faster OpenCL compiler's."""
    baseline = min(times[name] for name in BASELINES if name in times)
    return {name: seconds / baseline for name, seconds in times.items()}


def means(cases: dict[str, Times]) -> Times:
    """The geometric mean of each contender's ratios, over the cases that it has."""
    columns = {name: [ratios(times)[name] for times in cases.values() if name in times] for name in TITLES}
    return {name: geometric_mean(column) for name, column in columns.items() if column}


def verdict(multiples: dict[str, float], other: str) -> str:
    mean, worst = geometric_mean(multiples.values()), max(multiples, key=lambda case: multiples[case])
    return f"{mean:.2f} times as long as {other}, and at worst {multiples[worst]:.2f} times ({worst})"


@dataclass
class Results:
    machine: str
    # By set, then by case.
    sets: dict[str, dict[str, Times]]

    def contenders(self) -> list[str]:
        return [name for name in TITLES if any(name in means(cases) for cases in self.sets.values())]

    def method(self) -> str:
        sampled = " Oclgrind runs 1 block in 64." if "oclgrind" in self.contenders() else ""
        return f"{self.machine}. Each mean is geometric, over the kernels that ran.{sampled}"

    def headline(self, title: str) -> str:
        cases = self.sets[title]
        parts = [verdict({case: ratios(times)["warplift"] for case, times in cases.items()}, "the faster OpenCL")]
        if native := {case: it["warplift"] / it["native"] for case, it in cases.items() if "native" in it}:
            parts.append(verdict(native, "the vectorised C"))
        return f"On `{title}`, Warplift takes {'; and '.join(parts)}."

    def table(self) -> str:
        names = self.contenders()

        def cells(numbers: Times, scale: float) -> list[str]:
            return [figure(numbers[name] * scale) if name in numbers else "" for name in names]

        rows = [["Milliseconds", *(TITLES[name] for name in names), "Warplift / faster OpenCL"]]
        rows.append(["---"] + ["--:"] * (len(names) + 1))
        for title, cases in self.sets.items():
            rows += [[case, *cells(times, 1e3), f"{ratios(times)['warplift']:.2f}"] for case, times in cases.items()]
            rows.append([f"**Mean of `{title}`**, faster OpenCL = 1", *cells(means(cases), 1), ""])
        lines = [f"| {' | '.join(row)} |" for row in rows]
        return "\n".join([*lines, "", self.method(), "", *(f"- {self.headline(title)}" for title in self.sets)])


def figure(number: float) -> str:
    """About three digits."""
    return f"{number:,.{0 if number >= 100 else 1 if number >= 10 else 2}f}"
